title: The powers of the noise level in the rate, for 1 < q < 2
chapter: "Chapter 4: interpolants and max margin"
order: 2
source: Shang, (4.8) and Theorem 10
claim: >-
  For 1 < q < 2 the thesis prints the noise level σ to the power q - 2 in the bias term of (4.8),
  and to the power 1/3 in the noise term. The powers that its proof and the units allow are 2 - q
  and 1 (two corrections).
seen: >-
  At q = 1.5, averaging the fits for the noise and its negative leaves the bias. It grows like the
  root of σ and follows the corrected term, while the printed term falls. When signal and noise are
  rescaled together, the error and the corrected rate keep their ratio, and the printed rate is far
  too large at one end and below the error at the other. Every draw is interpolated. The prediction
  passes through the points, and at N = 1e6, where it is an extrapolation, it follows the corrected term.
replicates: 14
sweep:
  target, noise_std:
    fixed: {0.125: {}, 0.25: {}, 0.5: {}, 1: {}, 2: {}}
    rescaled: {0.001: &tied {problem.signal.values: [4 * noise_std, -4 * noise_std]}, 0.03: *tied, 0.8: *tied, 30: *tied, 1000: *tied}
  problem.n: [100]
theory: {n: [1e6]}
problem:
  use: linear
  spectrum: {use: plateau_of_width, p: 0.4 * n ** 2 + 2, k: 2, q: 1.5, width: sqrt(n) / 5}
  signal: {use: explicit, values: [4, -4]}
  noise_std: noise_std
fit: {use: min_norm_antithetic, q: 1.5}
decomposition: {use: coordinates, at: [1, 2]}
bounds: [interpolant_rate, {use: predict_risk, prefix: predicted, at: [1, 2]}]

quantities:
  head_bias: sqrt(bias_J)
  head_error: sqrt(estimation_risk)
  predicted_error: sqrt(predicted_estimation_risk)
checks:
  - name: share of draws interpolated
    value: solved
    low: 1
    why: A Gaussian design with p > N has full row rank.
  - name: bias over the corrected term
    value: head_bias / bias_term
    low: 0.7
    high: 1.4
    why: The stationarity condition of the M-estimator gives this term with the constant 1.
  - name: slope of the bias in the noise level
    value: {of: head_bias, at: {target: fixed}, slope: noise_std}
    low: 0.33
    high: 0.6
    why: The corrected power is 1/2 and the printed one -1/2. The bias itself adds to the residual, which flattens the slope a little.
  - name: slope of error over corrected rate when the labels are rescaled
    value: {of: head_error / rate, at: {target: rescaled}, slope: noise_std}
    low: -0.04
    high: 0.04
    why: The estimator is equivariant, so the ratio cannot depend on the unit of y.
  - name: negative control, the same slope for the printed rate
    value: {of: head_error / printed_rate, at: {target: rescaled}, slope: noise_std}
    low: 0.5
    why: Its terms scale with the powers 1/3 and 0 where the error scales with 1.
  - name: gap to the predicted risk beyond three standard errors, where validated
    use: agreement
    value: {of: risk, where: predicted_validated}
    reference: predicted_risk
    high: 0.1
    why: The flag stands for 5%, and 14 draws of a skewed risk often put its standard error too low.
  - name: slope of the predicted error in the noise level at N = 1e6
    value: {of: predicted_error, at: {target: fixed, n: 1e6}, slope: noise_std}
    low: 0.33
    high: 0.6
    why: At this N the error is all bias, so it has the band of the simulated bias. It is an extrapolation.

figure:
  panels:
    - title: The bias, at a fixed signal
      at: {target: fixed, n: first}
      y_label: bias on $V_J$
      log: xy
      layers:
        - &unsolved {use: shade, x: noise_std, unless: solved, label: some draws not solved}
        - {use: shade, x: noise_std, unless: admissible, label: '$r > \sigma_\xi$'}
        - &corrected {use: line, x: noise_std, y: bias_term, colour: blue, label: corrected}
        - &printed {use: line, x: noise_std, y: printed_bias_term, colour: red, dash: dashed, label: as printed}
        - {use: points, x: noise_std, y: head_bias, label: simulation}
    - title: The rate, with $\beta^{\!*}$ proportional to $\sigma_\xi$
      at: {target: rescaled, n: first}
      y_label: error on $V_J$ over $\sigma_\xi$
      log: xy
      layers:
        - *unsolved
        - {use: line, x: noise_std, y: rate / noise_std, colour: blue, label: corrected}
        - {use: line, x: noise_std, y: printed_rate / noise_std, colour: red, dash: dashed, label: as printed}
        - {use: line, x: noise_std, y: predicted_error / noise_std, label: prediction}
        - {use: points, x: noise_std, y: head_error / noise_std, label: simulation}
    - title: Extrapolated to $N = 10^6$
      at: {target: fixed, n: 1e6}
      y_label: error on $V_J$
      log: xy
      layers: [*corrected, *printed, {use: line, x: noise_std, y: predicted_error, label: prediction}]

sizes:
  quick: {sweep.problem.n: [20], problem.spectrum.p: n ** 2 / 2 + 2, problem.spectrum.width: sqrt(n / 80)}
  full: {sweep.problem.n: [200], problem.spectrum.p: n ** 2 / 2 + 2, problem.spectrum.width: sqrt(n / 50)}
