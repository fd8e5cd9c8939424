title: Benign, tempered and catastrophic overfitting
chapter: "Chapter 1: the method"
order: 3
source: Shang, Definition 7; the limit α - 1 is that of Mallinar and others
claim: >-
  As N grows, the excess risk of an interpolator can tend to 0, to a constant or to infinity. For
  the minimum l2 interpolator the spectrum decides which.
seen: >-
  Noise 1, and the signal on the first eigenvector. Over a long flat tail the risk falls. With
  σ_j = j^-α it stays near α - 1. With σ_j = exp(-√j) it grows. The predictions follow all three,
  and show what cutting a spectrum off does: at p = 10N, the risk for α = 2 is 9% above its limit.
  The risk on the top three eigenvectors falls in every case, so the harm is done on V_Jc.
replicates: 16
sweep:
  spectrum:
    plateau: {problem.spectrum: {use: plateau, p: 2 * n ** 1.5, k: 3, tail_trace: 1}, problem.bartlett: true}
    square: {problem.spectrum: {use: power_law, p: 10 * n, alpha: 2}}
    cube: {problem.spectrum: {use: power_law, p: 10 * n, alpha: 3}}
    stretched: {problem.spectrum: {use: exponential, p: 10 * n, stretch: 0.5}}
  problem.n: [20, 40, 80, 160]
problem:
  use: linear
  signal: {use: modes, at: [1]}
  noise_std: 1
fit: {use: spectral_moments, filter: ridge, t: inf}
decomposition: {use: dimension, k: 3}
bounds: {use: predict_risk, prefix: predicted, k: 3, finite_size: true}

quantities:
  excess: {of: risk, at: &end {t: last}}
  trend: {of: excess, slope: n}
checks:
  - {name: "slope in N, flat tail", value: {of: trend, at: {spectrum: plateau}}, high: -0.5, why: "The risk is about 3/N + N/p, and p grows like N^1.5."}
  - {name: "slope in N, power laws", value: {of: trend, at: {spectrum: [square, cube]}}, low: -0.12, high: 0.12, why: The band within which overfitting_trend says tempered.}
  - {name: "slope in N, stretched exponential", value: {of: trend, at: {spectrum: stretched}}, low: 0.4, why: The risk grows like the root of N.}
  - {name: "risk at the largest N, α = 2", value: {of: excess, at: {spectrum: square, n: last}}, low: 0.85, high: 1.2, why: "The limit is 1, and truncation at p = 10N adds 0.1."}
  - {name: "risk at the largest N, α = 3", value: {of: excess, at: {spectrum: cube, n: last}}, low: 1.7, high: 2.3, why: The limit is 2.}
  - name: gap to the prediction beyond three standard errors, at the largest N
    use: agreement
    value: {of: excess, at: {n: last}}
    reference: {of: predicted_risk, at: {t: last, n: last}}
    high: 0.05
    why: The standard error of 16 skewed draws is itself uncertain.

figure:
  columns: 2
  labels: {plateau: "3 ones, then flat", square: '$\sigma_j = j^{-2}$', cube: '$\sigma_j = j^{-3}$', stretched: '$\sigma_j = e^{-\sqrt{j}}$'}
  panels:
    - title: The interpolator's excess risk
      at: *end
      y_label: excess risk / $\sigma_\xi^2$
      log: xy
      layers:
        - {use: guide, y: 1, dash: dotted}
        - {use: guide, y: 2, dash: dotted, label: '$\alpha - 1$'}
        - {use: line, x: n, y: predicted_risk, by: spectrum, label: prediction}
        - {use: points, x: n, y: risk, by: spectrum, label: simulation}
    - title: The part on the top three eigenvectors
      at: *end
      y_label: risk on $V_J$ / $\sigma_\xi^2$
      log: xy
      layers:
        - {use: line, x: n, y: predicted_estimation_risk, by: spectrum, label: prediction}
        - {use: points, x: n, y: estimation_risk, by: spectrum, label: simulation}

sizes:
  quick: {sweep.problem.n: [20, 40]}
  full: {sweep.problem.n: [40, 160, 640], block: 20}
