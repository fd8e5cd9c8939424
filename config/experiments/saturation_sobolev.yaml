title: Ridge saturates on smooth signals
chapter: "Chapter 3: spectral methods"
order: 6
source: Shang, Definition 13 and Corollary 4
claim: >-
  With σ_j = j^-α and a signal of smoothness s, the best risk of gradient flow falls like
  N^(-αs/(1 + αs)). Ridge has the same exponent with min(s, 2) in place of s.
seen: >-
  With s = 4 the flow's risk falls faster than ridge's, and the gap widens with N. With s = 1.5 the
  two are parallel. The signals sit at the edge of the source class, where the exponents are sharp;
  the corollary states them for the whole class (a correction).
replicates: 24
sweep:
  signal:
    smooth: {problem.spectrum.alpha: 1.5, problem.signal.smoothness: 4, bounds.0.alpha: 1.5, bounds.0.smoothness: 4}
    rough: {problem.spectrum.alpha: 2, problem.signal.smoothness: 1.5, bounds.0.alpha: 2, bounds.0.smoothness: 1.5}
  problem.n: [200, 400, 800, 1600, 3200, 6400]
problem:
  use: linear
  spectrum: {use: power_law, p: 150}
  signal: {use: source}
  noise_std: 0.3
decomposition: {use: spectral_risk, filter: [ridge, gradient_flow], t: {from: 3, to: 1000, points: 36}}
bounds:
  - {use: sobolev_saturation, prefix: theorem}
  - {use: best_t, prefix: predicted}

quantities:
  best: {of: risk, smallest_over: t}
  slope: {of: best, slope: n}
  slope_gap: {of: {of: slope, at: {filter: ridge}}, minus: {of: slope, at: {filter: gradient_flow}}}
  ridge_over_flow: {of: {of: best, at: {filter: ridge}}, over: {of: best, at: {filter: gradient_flow}}}
  anchored: {of: theorem_order, times: {of: predicted_risk / theorem_order, at: {n: last}}}
checks:
  - name: slope of the best risk minus the corollary's exponent
    value: {of: slope, minus: {of: theorem_exponent, at: {n: last}}}
    low: -0.06
    high: 0.06
    why: At these sizes the predicted slopes are within 0.03 of the limit.
  - name: ridge's slope minus the flow's, s = 4
    value: {of: slope_gap, at: {signal: smooth}}
    low: 0.08
    why: The limit is 0.107.
  - name: control, the same with s = 1.5
    value: {of: slope_gap, at: {signal: rough}}
    low: -0.02
    high: 0.02
    why: Below s = 2 the exponents are equal.

figure:
  labels: {smooth: '$\alpha = 1.5$, $s = 4$', rough: '$\alpha = 2$, $s = 1.5$'}
  panels:
    - facet: signal
      y_label: risk at the best $t$
      log: xy
      layers:
        - {use: line, x: n, y: predicted_risk, by: filter, label: prediction}
        - {use: line, x: n, y: anchored, by: filter, dash: dotted, label: slope of Corollary 4}
        - {use: points, x: n, y: best, by: filter, label: simulation}
    - title: The price of saturation
      y_label: best risk, ridge / flow
      log: xy
      layers:
        - use: line
          x: n
          y: {of: {of: predicted_risk, at: {filter: ridge}}, over: {of: predicted_risk, at: {filter: gradient_flow}}}
          style_by: signal
        - {use: points, x: n, y: ridge_over_flow, style_by: signal}

sizes:
  quick: {sweep.problem.n: [100, 200], problem.spectrum.p: 50, decomposition.t.points: 8}
  full: {sweep.problem.n: [200, 800, 3200, 12800, 51200], problem.spectrum.p: 600, decomposition.t: {from: 3, to: 1e4, points: 70}, block: 3}
