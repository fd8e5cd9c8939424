title: A target outside the RKHS
chapter: "Chapter 2: kernel ridge regression"
order: 3
source: Shang, Proposition 25
claim: >-
  If the target lies at distance a from the RKHS, the error of kernel ridge regression is at most a
  constant times (2.50): the rate of its projection, plus a, plus the cost of absorbing the
  remainder as noise.
seen: >-
  The target is a linear function plus a cubic harmonic of norm a. One kernel leaves out degree 3 by
  design; the ReLU tangent kernel lacks it by nature. The error stays below (2.50) and grows like a,
  while the rate of the projection alone stays flat and is passed many times over.
replicates: 24
sweep:
  setting:
    cube: {problem.domain: hypercube, problem.kernel: {use: by_degree, traces: [1, 1, 0.01, 0, 0.01, 0.01]}}
    ntk: {problem.domain: sphere, problem.kernel: ntk}
  distance: [0.01, 0.03, 0.1, 0.3, 1, 3]
  problem.n: [100, 300]
problem:
  use: inner_product
  d: 24
  target: {use: by_degree, values: [0, 1, 0, distance]}
  noise_std: 0.2
fit: {use: kernel_ridge, lam: [0, 1]}
decomposition: {use: kernel_dimension, k: 25}
bounds: kernel_ridge_rate

quantities:
  error: sqrt(risk)
checks:
  - name: error over (2.50) wherever a k is admissible
    value: {of: error / rate, where: admissible}
    low: 0.25
    high: 1.3
    why: The band of a pilot on the hypercube, which saw 0.39 to 0.98.
  - name: negative control on the hypercube, error at a = 3 over the rate that ignores the remainder
    value: {of: error / rate_within, at: {distance: 3, setting: cube}, where: admissible}
    low: 4
    why: The pilot saw at least 5.4. Without its two extra terms, (2.50) would be no bound.
  - name: the same control for the tangent kernel
    value: {of: error / rate_within, at: {distance: 3, setting: ntk}, where: admissible}
    low: 1.3
    why: It must leave the band above. This kernel's own rate is larger, up to a/2, so the pilot's 4 does not carry over.

figure:
  labels: {cube: 'hypercube, no degree 3', ntk: 'sphere, tangent kernel'}
  panels:
    - title: $\lambda = 0$
      facet: setting
      share_y: true
      at: {lam: 0}
      x_label: distance to the RKHS $\|f^* - f^{**}\|_{L_2}$
      y_label: error $\|\hat f_\lambda - f^*\|_{L_2}$
      log: xy
      layers:
        - {use: line, x: distance, y: rate, by: n, label: rate (2.50)}
        - {use: line, x: distance, y: rate_within, by: n, dash: dotted, label: 'rate of $f^{**}$ alone'}
        - {use: points, x: distance, y: error, by: n, label: simulation}
    - title: Every cell, $\lambda = 0$ and 1
      x_label: distance to the RKHS $\|f^* - f^{**}\|_{L_2}$
      y_label: error / rate
      log: xy
      layers:
        - {use: scatter, x: distance, y: error / rate_within, colour: grey, marker: s, size: 4, label: 'rate of $f^{**}$ alone'}
        - {use: scatter, x: distance, y: error / rate, size: 4, label: rate (2.50)}
        - {use: guide, y: 1}

sizes:
  quick: {sweep.problem.n: [100]}
  full: {sweep.problem.n: [100, 300, 900]}
