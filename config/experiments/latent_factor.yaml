title: Latent factors, and a V_J that is not an eigenspace
chapter: "Chapter 1: the method"
order: 6
source: Shang, Definition 9
claim: >-
  In the latent-factor model a subspace of dimension k holds all of the signal, so the problem is
  k-dimensional however large p is. The thesis takes Range(A); that is right for an isotropic
  perturbation, and in general it must be Range(Sigma_W^-1 A).
seen: >-
  With three factors, Range(A) misses over half of the norm of beta* once the variances of W span a
  factor of 10 and p is large, while Range(Sigma_W^-1 A) holds all of it. Past p = N the
  interpolator's risk falls as p grows: its free energy dies away, and its risk on V_J settles near
  that of a regression on three variables.
replicates: 90
sweep:
  problem.condition: [1, 10, 100]
  problem.p: [10, 20, 30, 55, 80, 160, 320, 640]
problem: {use: latent_factor, n: 40, k: 3, response_std: 0.5}
fit: {use: spectral, filter: ridge, t: inf}
decomposition:
  - factor_subspace
  - {use: factor_subspace, prefix: printed, span: loadings}
bounds: {use: predict_risk, prefix: predicted}

checks:
  - name: distance from beta* to Range(Sigma_W^-1 A)
    value: signal_subspace_gap
    high: 1e-10
    why: It is 0 by Woodbury's identity.
  - name: distance from beta* to Range(A) for an isotropic perturbation
    value: {of: loadings_gap, at: {condition: 1}}
    high: 1e-10
    why: The two ranges are then the same.
  - name: distance from beta* to Range(A) at condition number 10, largest p
    value: {of: loadings_gap, at: {condition: 10, p: last}}
    low: 0.45
    high: 0.62
    why: As p grows it tends to the root of 1 - mean(1/w)^2/mean(1/w^2) over the variances w of W, which is 0.54.
  - name: gap between the interpolator's risk and its prediction from p = 2N up, beyond three standard errors
    use: agreement
    value: {of: risk, at: {p: [80, 160, 320, 640]}}
    reference: predicted_risk
    high: 0.1
    why: The prediction is the leading order in N, and its next term is some multiple of 1/N = 2.5%.
  - name: risk at the largest p over that at p = 80
    value: {of: {of: risk, at: {p: last}}, over: {of: risk, at: {p: 80}}}
    high: 0.35
    why: The free energy is of order N/(p - N), which falls 15 times; the part on V_J stays near 0.02, about 7% of the risk at p = 80.

figure:
  labels: {condition: 'cond$(\Sigma_W)$'}
  panels:
    - title: How far $\beta^*$ is from $V_J$
      y_label: relative distance
      log: x
      layers:
        - {use: line, x: p, y: loadings_gap, by: condition, label: 'Range$(A)$'}
        - {use: line, x: p, y: {of: signal_subspace_gap, largest_over: condition}, dash: dotted, label: 'Range$(\Sigma_W^{-1}A)$'}
    - title: Risk of the interpolator
      at: {t: first}
      y_label: excess risk
      log: xy
      layers:
        - {use: guide, x: n, label: $p = N$}
        - {use: line, x: p, y: {of: predicted_risk, where: p < n}, by: condition, label: prediction}
        - {use: line, x: p, y: {of: predicted_risk, where: p > n}, by: condition}
        - {use: points, x: p, y: risk, by: condition, label: simulation}
    - title: Its split, isotropic $W$
      at: {t: first, condition: 1}
      y_label: squared $\Sigma$-norm
      log: xy
      layers:
        - {use: guide, x: n, label: $p = N$}
        - {use: line, x: p, y: 3 * noise_std ** 2 / n, dash: dotted, label: '$\sigma^2 k/N$'}
        - {use: points, x: p, y: estimation_risk, colour: blue, label: estimation risk}
        - {use: points, x: p, y: free_energy, colour: red, marker: s, label: free energy}

sizes:
  quick: {sweep.problem.condition: [1, 10], sweep.problem.p: [80, 160, 320, 640]}
  full: {sweep.problem.condition: [1, 3, 10, 100], sweep.problem.p: [10, 20, 30, 55, 80, 160, 320, 640, 1280, 2560]}
