title: Multiple descent on the hypercube and the sphere
chapter: "Chapter 2: kernel ridge regression"
order: 2
source: Shang, Theorem 5 at lambda = 0
claim: >-
  The kernel interpolant obeys the rate (2.4) wherever some k is admissible. None is when N is close
  to the number of polynomials of some degree, and there the error peaks.
seen: >-
  In dimension 24 the error peaks near N = 25 and N = 310, on both domains, and both peaks lie where
  no k is admissible. Elsewhere the error is between half the rate and a little above it. The first
  peak comes from degrees 0 and 1, and the second from the higher degrees. The prediction follows
  the whole curve, peaks included.
replicates: 30
sweep:
  problem.domain: [hypercube, sphere]
  problem.n: [8, 16, 25, 40, 60, 90, 140, 210, 310, 440, 660, 900]
problem:
  use: inner_product
  d: 24
  kernel: {use: by_degree, traces: [1, 1, 0.03, 2.5e-4, 2.5e-4, 2.5e-4, 2.5e-4]}
  target: {use: by_degree, values: [0, 1, 0.5]}
  noise_std: 0.5
fit: {use: kernel_spectral, filter: ridge, t: inf}
decomposition: {use: kernel_dimension, k: 25}
bounds:
  - {use: kernel_ridge_rate, lam: 0}
  - {use: predict_risk, prefix: predicted}

quantities:
  error: {of: sqrt(risk), at: {t: first}}
  predicted_error: {of: sqrt(predicted_risk), at: {t: first}}
  bound: {of: rate, at: {lam: 0}}
  holds: {of: admissible, at: {lam: 0}}
checks:
  - name: error over rate wherever a k is admissible
    value: {of: error / bound, where: holds}
    low: 0.45
    high: 1.4
    why: >-
      The band of a pilot on the hypercube, which saw 0.60 to 1.05. The sphere takes the same band,
      because its traces are the same and its multiplicities up to degree 2 are within 9%.
  - name: error at the second peak, N = 310, over that at N = 140
    value: {of: {of: error, at: {n: 310}}, over: {of: error, at: {n: 140}}}
    low: 1.15
    why: The pilot's margin, for which it saw 1.28. The prediction gives about the same on the sphere.
  - name: number of peaks, N = 25 and 310, with an admissible k
    value: {of: holds, at: {n: [25, 310]}, sum_over: all}
    high: 0
    why: There are 25 polynomials of degree at most 1, and 301 (hypercube) or 324 (sphere) of degree at most 2.
  - name: gap between error and prediction, beyond three standard errors
    use: agreement
    value: error
    reference: predicted_error
    high: 0.05
    why: The pilot's margin; it saw 1.5%. The prediction treats the harmonics as Gaussian features.

figure:
  panels:
    - title: The interpolant
      facet: domain
      share_y: true
      y_label: error $\|\hat f_0 - f^*\|_{L_2}$
      log: x
      layers:
        - {use: shade, x: n, unless: holds, label: no admissible $k$}
        - {use: line, x: n, y: bound, gaps: true, colour: red, label: rate (2.4)}
        - {use: line, x: n, y: predicted_error, colour: blue, dash: dashed, label: prediction}
        - {use: points, x: n, y: error, label: simulation}
    - title: Risk by degree
      at: {t: first}
      y_label: squared $L_2$ norm
      log: xy
      layers:
        - {use: points, x: n, y: estimation_risk, style_by: domain, colour: blue, joined: true, label: degrees 0 and 1}
        - {use: points, x: n, y: free_risk, style_by: domain, colour: red, joined: true, label: higher degrees}

sizes:
  quick: {sweep.problem.n: [25, 140, 310]}
  full: {sweep.problem.n: [8, 12, 16, 20, 25, 32, 40, 60, 90, 140, 210, 260, 310, 370, 440, 620, 900, 1300, 1800, 2500], block: 8}
