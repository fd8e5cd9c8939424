# yaml-language-server: $schema=../experiment.schema.json
title: Ridge and gradient flow against their rate
claim: The error of ridge and gradient flow stays within constant factors of the rate
source: Shang, Corollary 6
replicates: 10
sweep: {problem.n: [100, 200]}
problem:
  use: linear
  spectrum: {use: power_law, p: 300, alpha: 2}
  signal: {use: source, smoothness: 1}
  noise_std: 0.5
fit: {use: spectral, filter: [ridge, gradient_flow], t: {from: 1, to: 1e3, points: 13}}
decomposition: estimation_dimension
bounds: spectral_rate
quantities:
  error: sqrt(risk)
checks:
  - {name: error over rate, value: {of: error / rate, where: admissible}, low: 0.3, high: 1.6}
figure:
  panels:
    - facet: n
      log: xy
      y_label: error
      layers:
        - {use: shade, x: t, unless: admissible}
        - {use: line, x: t, y: rate, by: filter, label: rate}
        - {use: points, x: t, y: error, by: filter, label: simulation}
