title: Basis pursuit against p/N, with noise and without
chapter: "Chapter 4: interpolants and max margin"
order: 7
source: Shang, Theorem 10 at q = 1; the prediction is from the convex Gaussian min-max theorem, checked numerically
claim: >-
  With noise, the risk of basis pursuit falls from its peak at p = N, as the noise is spread over ever
  larger correlations, and rises again once those hide the signal. Without noise, a sparse signal is
  recovered exactly from a sharp threshold on.
seen: >-
  N = 100 and Σ = I. With two coefficients and noise 0.5, the least risk is near p = 100 N, and far
  below that of the Euclidean interpolant. Past p = 25 N the curve is an extrapolation. With twenty
  coefficients and no noise, recovery turns from sure to impossible around the predicted threshold.
  Next to the peak and to the threshold, and past p = 400 N, the prediction marks itself as not validated.
replicates: 30
sweep:
  case:
    noisy: {problem.noise_std: 0.5, problem.signal.k: n / 50}
    noiseless: {problem.signal.k: n / 5}
  ratio: [1.25, 1.7, 2.5, 4, 5.5, 7, 9, 12, 25]
theory: {ratio: [1.05, 1.1, 1.45, 2, 3, 6, 7.5, 8, 8.5, 10, 14, 17, 40, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6]}
problem:
  use: linear
  n: 100
  spectrum: {use: isotropic, p: ratio * n}
  signal: {use: flat, energy: 1}
fit: {use: min_norm, q: 1}
decomposition: {use: dimension, k: n / 5}
bounds:
  - {use: predict_risk, prefix: predicted}
  - {use: predict_risk, prefix: euclidean, method: {use: min_norm, q: 2}}

quantities:
  recovered: {of: {of: risk < 1e-12, average: none}}
  room: (n - predicted_recovery_n) / sqrt(n)
checks:
  - name: gap to the predicted risk beyond three standard errors, where validated and not 0
    use: agreement
    value: {of: risk, where: [predicted_validated, predicted_risk > 0]}
    reference: predicted_risk
    high: 0.05
    why: The accuracy that the flag stands for.
  - name: share of the values with noise that are validated
    value: {of: predicted_validated, at: {case: noisy}, mean_over: all}
    low: 0.6
    why: A flag that was mostly false would empty the check above.
  - name: share of draws recovered, 2 sqrt(N) or more above the threshold
    value: {of: recovered, at: {case: noiseless}, where: room > 2}
    low: 0.85
    why: The transition has a standard deviation of about sqrt(N).
  - name: the same, as far below it
    value: {of: recovered, at: {case: noiseless}, where: room < -2}
    high: 0.15
    why: The same width.
  - name: negative control, the Euclidean interpolant's predicted risk over the risk with noise, from p = 7N
    value: {of: euclidean_risk / risk, at: {case: noisy, ratio: [7, last]}}
    low: 2
    why: It loses the signal as p grows, so the prediction must tell q = 1 from q = 2.

figure:
  panels:
    - title: With noise
      at: {case: noisy}
      x_label: &ratio $p/N$
      y_label: risk
      log: xy
      layers:
        - &doubt {use: shade, x: ratio, unless: predicted_validated, label: not validated}
        - {use: line, x: ratio, y: euclidean_risk, colour: grey, dash: dashed, label: 'prediction, $q = 2$'}
        - &predicted {use: line, x: ratio, y: predicted_risk, colour: blue, label: 'prediction, $q = 1$'}
        - &simulated {use: points, x: ratio, y: risk, label: simulation}
    - title: Without noise
      at: {case: noiseless}
      x_label: *ratio
      y_label: risk
      log: x
      x_limits: [1, 50]
      layers: [*doubt, *predicted, *simulated]
    - title: Exact recovery
      at: {case: noiseless}
      x_label: $N$ over the predicted threshold
      y_label: share of draws
      y_limits: [-0.04, 1.04]
      layers:
        - {use: guide, x: 1, dash: dotted, colour: blue, label: predicted threshold}
        - {use: points, x: n / predicted_recovery_n, y: recovered, joined: true, label: simulation}

sizes:
  quick: {problem.n: 50, sweep.ratio: [2, 7, 12], theory.ratio: [1.1, 1e3]}
  full: {problem.n: 400}
