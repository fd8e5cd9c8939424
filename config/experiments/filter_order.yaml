title: Gradient flow against ridge at the same t
chapter: "Chapter 3: spectral methods"
order: 5
source: Shang, Definition 12 and Corollaries 2 and 3
claim: >-
  At the same t, the rates of two filters differ only in the bias on V_J, so the one with the smaller
  bias comes first. Gradient flow therefore never has a larger rate than ridge.
seen: >-
  Three spectra, three signals, three noise levels and ten values of t. The flow's rate is never
  above ridge's. That is a statement about rates: its true error is up to 16% larger in
  many cells. A much smaller bias need not give a smaller rate, so Corollary 2 holds as "if" and not
  as "only if" (a correction). Ratios of biases below 1e-8 lie to the left of panel (b).
replicates: 4
sweep:
  spectrum:
    steep: {problem.spectrum: {use: power_law, p: 300, alpha: 2}}
    exponential: {problem.spectrum: {use: exponential, p: 300, length: 6, floor: 1e-6}}
    plateau: {problem.spectrum: {use: plateau, p: 300, k: 8, tail: 1e-3}}
  target:
    slow: {problem.signal: {use: source, smoothness: 0, decay: 2}}
    fast: {problem.signal: {use: source, smoothness: 0, decay: 5}}
    head: {problem.signal: {use: flat, k: 5, energy: 1}}
  problem.noise_std: [0.01, 0.1, 1]
problem: {use: linear, n: 250}
fit: {use: spectral_moments, filter: [ridge, gradient_flow], t: {from: 1, to: 1000, points: 10}}
decomposition: estimation_dimension
bounds: spectral_rate

quantities:
  rate_ratio: {of: {of: rate, at: &flow {filter: gradient_flow}}, over: {of: rate, at: &ridge {filter: ridge}}}
  bias_ratio: {of: {of: bounds.bias_J, at: *flow}, over: {of: bounds.bias_J, at: *ridge}}
  error_ratio: {of: {of: risk, at: *flow}, over: {of: risk, at: *ridge}, power: 0.5}
checks:
  - name: rate of the flow over that of ridge, in every cell
    value: rate_ratio
    high: 1.000000000001
    why: Corollary 3, which is exp(-tx) <= 1/(1 + tx).
  - name: its least value
    value: {of: rate_ratio, smallest_over: all}
    high: 0.2
    why: The order is strict somewhere, or the corollary would say nothing.
  - name: true error of the flow over that of ridge, where the effective dimension is below N/4
    value: {of: error_ratio, where: box_holds}
    high: 1.35
    why: The flow's filter is at most 1.30 times ridge's, which bounds the ratio of the noise terms.
  - name: negative control, the largest such ratio
    value: {of: error_ratio, where: box_holds, largest_over: all}
    low: 1.1
    why: Where noise dominates, the flow lets more of it in. The order of rates is not one of errors.
  - name: against "only if", the ratio of rates over the ratio of biases on a noisy plateau
    value: {of: rate_ratio / bias_ratio, at: {spectrum: plateau, noise_std: 1, target: head, t: 100}}
    low: 1e6
    why: On a plateau the flow's bias vanishes exponentially in t, while the noise keeps both rates level.

figure:
  panels:
    - title: Ratios of errors and of rates
      x_label: rate, flow / ridge
      y_label: error, flow / ridge
      log: xy
      layers:
        - {use: scatter, x: rate_ratio, y: {of: error_ratio, where: box_holds}, colour: blue, label: '$d_{\mathrm{eff}} \leq N/4$'}
        - {use: guide, x: 1, y: 1, label: a tie}
    - title: A smaller bias is enough, but not needed
      x_label: bias on $V_J$, flow / ridge
      y_label: rate, flow / ridge
      log: xy
      x_limits: [1e-8, 2]
      layers:
        - {use: scatter, x: bias_ratio, y: rate_ratio, by: noise_std}
    - title: One problem, $\sigma_j = j^{-2}$, $\sigma_\xi = 0.1$
      at: {spectrum: steep, target: fast, noise_std: 0.1}
      y_label: error
      log: xy
      layers:
        - {use: shade, x: t, unless: admissible}
        - {use: line, x: t, y: rate, by: filter, label: rate}
        - {use: points, x: t, y: sqrt(risk), by: filter, label: simulation}

sizes:
  quick: {problem.n: 40, sweep.problem.noise_std: [0.1, 1], fit.t.points: 4}
  full: {problem.n: 1000, fit.t.points: 19, block: 10}
