title: Basis pursuit, whose regime is out of reach
chapter: "Chapter 4: interpolants and max margin"
order: 3
source: Shang, Theorem 10 at q = 1, (1.23) and section 4.3.3
claim: >-
  When N is below the Dvoretzky dimension, basis pursuit acts on V_J as a square-root LASSO with
  penalty l*. The printed rate is sqrt(|J|/N) plus the distortion; the corrected one adds the
  shrinkage of that LASSO.
seen: >-
  The theorem's regime is out of reach: d* grows like 2 log p, and is 38 at p = 1e9, so no
  simulation here meets its hypotheses. Its steps can still be seen. At N = 3 the map A nears the
  scale 1/l* as p grows. With the penalty held at the largest size that the theorem allows, the error
  of basis pursuit falls more slowly than the printed rate. The prediction, an extrapolation past
  N = 128, stays with the corrected rate and leaves the printed one behind. The error of its limit without distortion, the square-root LASSO, levels off, as the corrected rate does. Every draw is solved.
replicates: 32
sweep:
  regime, step:
    dimension: &dimension # only d* is drawn, and a Bartlett tail keeps the unused draws small
      1: {problem.spectrum.p: 1e2, <<: &theory {problem.bartlett: true, fit: [], decomposition: [], bounds: {use: interpolant_rate, eps1: 0, at: [1, 2], q: 1}}}
      2: {problem.spectrum.p: 1e5, <<: *theory}
      3: {problem.spectrum.p: 1e9, <<: *theory}
      4: {problem.spectrum.p: 1e15, <<: *theory}
    three_rows: &three_rows
      1: {problem.spectrum.p: 1e2, <<: &map {fit: [], decomposition: {use: effective_width, at: [1, 2], q: 1}, bounds: {use: interpolant_rate, eps1: 0}}}
      2: {problem.spectrum.p: 1e3, <<: *map}
      3: {problem.spectrum.p: 1e4, <<: *map}
      4: {problem.spectrum.p: 1e5, <<: *map}
    # From here on the width is sqrt(N/8), so that l*^2 sum 1/sigma_j = N/4.
    interpolant: &interpolant
      1: {problem.n: 16, problem.spectrum.p: 322, problem.spectrum.width: 1.414}
      2: {problem.n: 32, problem.spectrum.p: 642, problem.spectrum.width: 2}
      3: {problem.n: 64, problem.spectrum.p: 1282, problem.spectrum.width: 2.828}
      4: {problem.n: 128 * growth, problem.spectrum.p: 20 * n + 2, problem.spectrum.width: sqrt(n / 8)}
    limit: &limit # a tail too faint to be used leaves the square-root LASSO on V_J
      1: {problem.n: 128, <<: &alone {fit: {use: sqrt_lasso, lam: sqrt(n / 8)}, bounds.0.width: sqrt(n / 8), problem.spectrum.p: 3, problem.spectrum.width: 1e-6, bounds.0.q: 1}}
      2: {problem.n: 648, <<: *alone}
      3: {problem.n: 3200, <<: *alone}
      4: {problem.n: 12800, <<: *alone}
  growth: [1] # theory takes the interpolant's last step on to a larger N
theory: {growth: [4, 16, 100, 1000]}
problem:
  use: linear
  n: 3
  spectrum: {use: plateau_of_width, k: 2, q: 1, width: 0.5}
  signal: {use: explicit, values: [5, -5]}
  noise_std: 0.5
fit: {use: min_norm, q: 1}
decomposition: {use: coordinates, at: [1, 2]}
bounds: [{use: interpolant_rate, eps1: 0}, {use: predict_risk, prefix: predicted, at: [1, 2]}]

quantities:
  head_error: sqrt(estimation_risk)
  predicted_error: sqrt(predicted_estimation_risk)
checks:
  - name: share of draws interpolated
    value: {of: solved, at: {regime: interpolant}}
    low: 1
    why: A Gaussian design with p > N has full row rank.
  - name: d* at p = 1e15
    value: {of: d_star, at: {regime: dimension, step: 4}}
    low: 55
    high: 69
    why: It is a little below 2 log p, which is 69 at p = 1e15. N = 20 with distortion 0.3 would need 222.
  - name: effective width over l* at N = 3 and the largest p
    value: {of: width_share, at: {regime: three_rows, step: last}}
    low: 0.92
    high: 1.02
    why: (1.23) puts it within the distortion of 1, which shrinks only like log log p / log p.
  - name: error on V_J over the corrected rate
    value: head_error / rate
    low: 0.4
    high: 1.3
    why: The limit's error tends to the bias term times 2/sqrt(3). At small N the rate's two terms add, and basis pursuit shrinks less than its limit.
  - name: negative control, basis pursuit's error over the noise term alone at the largest N
    value: {of: head_error / noise_term, at: {regime: interpolant, step: last}}
    low: 2
    why: Without shrinkage the ratio would be 1, as for least squares on V_J.
  - name: negative control, the limit's error over the printed rate at the largest N
    value: {of: head_error / printed_rate, at: {regime: limit, step: last}}
    low: 10
    why: The error stays at 0.29 while the printed rate is 0.0125, so no constant repairs it.
  - name: gap to the predicted risk beyond three standard errors, where validated
    use: agreement
    value: {of: risk, where: predicted_validated}
    reference: predicted_risk
    high: 0.08
    why: The flag stands for 5%, and 32 draws of a skewed risk often put its standard error too low.
  - name: predicted error of basis pursuit over the corrected rate, at every N
    value: {of: predicted_error / rate, at: {regime: interpolant}}
    low: 0.4
    high: 1.3
    why: The band of the simulation. Past the simulated N this is an extrapolation.
  - name: negative control, that error over the printed rate at N = 128,000
    value: {of: predicted_error / printed_rate, at: {regime: interpolant, step: 4, growth: 1000}}
    low: 10
    why: As for the limit, no constant repairs the printed rate.

figure:
  columns: 2
  panels:
    - title: The Dvoretzky dimension at $q = 1$
      at: {regime: dimension, growth: 1}
      y_label: $d_{\!*}$
      log: x
      y_limits: [0, 250]
      layers:
        - {use: line, x: p, y: d_star, label: '$d_{\!*}$'}
        - {use: guide, y: 222, label: 'needed for $N = 20$, $\varepsilon_1 = 0.3$'}
    - title: The scale of the map $\mathcal{A}$ at $N = 3$
      at: {regime: three_rows, growth: 1}
      y_label: $\|z\|_2\,/\,(\ell_{\!*}\|\mathcal{A}[z]\|_1)$
      log: x
      y_limits: [0.8, 1.02]
      layers:
        - {use: guide, y: 1, colour: black, dash: solid, label: no distortion}
        - {use: points, x: p, y: width_share, joined: true, label: simulation}
    - title: Basis pursuit, $p = 20N$
      at: {regime: interpolant}
      y_label: error on $V_J$
      log: xy
      layers:
        - &unsolved {use: shade, x: n, unless: solved, label: some draws not solved}
        - &corrected {use: line, x: {of: n, at: {growth: 1}}, y: {of: rate, at: {growth: 1}}, colour: blue, label: corrected rate}
        - &printed {use: line, x: {of: n, at: {growth: 1}}, y: {of: printed_rate, at: {growth: 1}}, colour: red, dash: dashed, label: rate as printed}
        - &predicted {use: line, x: {of: n, at: {growth: 1}}, y: {of: predicted_error, at: {growth: 1}}, label: prediction}
        - {<<: *corrected, x: &further {of: n, at: {step: 4}}, y: {of: rate, at: {step: 4}}}
        - {<<: *printed, x: *further, y: {of: printed_rate, at: {step: 4}}}
        - {use: line, x: *further, y: {of: predicted_error, at: {step: 4}}, dash: dotted, label: extrapolation}
        - &simulated {use: points, x: {of: n, at: {growth: 1}}, y: {of: head_error, at: {growth: 1}}, label: simulation}
    - title: Its limit, the square-root LASSO
      at: {regime: limit}
      y_label: error on $V_J$
      log: xy
      y_limits: [0.01, 0.6]
      layers: [*unsolved, *corrected, *printed, *predicted, *simulated]

sizes:
  quick:
    sweep.regime, step.three_rows: {1: {problem.spectrum.p: 100, <<: *map}, 2: {problem.spectrum.p: 300, <<: *map}}
  full:
    sweep.regime, step.dimension: {<<: *dimension, 5: {problem.spectrum.p: 9e15, <<: *theory}}
    sweep.regime, step.three_rows: {<<: *three_rows, 5: {problem.spectrum.p: 1e6, <<: *map}}
    sweep.regime, step.interpolant: {<<: *interpolant, 5: {problem.n: 512, problem.spectrum.p: 10242, problem.spectrum.width: 8}}
    sweep.regime, step.limit: {<<: *limit, 5: {problem.n: 80000, <<: *alone}}
    block: 3
