title: A stored experiment
claim: The error stays within constant factors of the rate
source: Shang, Corollary 6
replicates: 2
sweep: {problem.spectrum.p: [8, 12]}
problem:
  use: linear
  n: 10
  spectrum: {use: power_law, alpha: 2}
  signal: {use: source, smoothness: 1}
  noise_std: 5e-1
fit: {use: spectral, filter: [ridge, {use: gradient_descent, step: 0.25}], t: {from: 2, to: 20, points: 2}}
decomposition: {use: estimation_dimension, b: 0.5}
bounds: spectral_rate
quantities:
  error: {of: risk, power: 0.5}
checks:
  - {name: error over rate, value: {of: error, over: rate}, high: 5, why: A loose band.}
figure:
  panels:
    - facet: p
      log: xy
      layers:
        - {use: points, x: t, y: error, by: filter}
        - {use: line, x: t, y: rate, by: filter}
