title: The risk of six spectral methods, predicted without constants
chapter: "Chapter 3: spectral methods"
order: 2
source: Shang, Definition 17 and (3.6); the prediction is this package's, checked numerically
claim: >-
  A deterministic equivalent gives the risk of any filter, and its bias and variance on V_J and on
  V_Jc, with no unknown constant. The rate (3.6) gives only its order.
seen: >-
  N = 200, σ_j = j^-1.4, noise 0.4, and V_J spanned by the top 8 eigenvectors. The predicted lines
  pass through the simulated points for every filter, for the risk and for its four parts. The
  squared rate has the right shape but is off by a factor that changes with t. Heavy ball with
  constant momentum overshoots, which is the bump in its bias; there the prediction marks
  itself as not validated.
replicates: 100
problem:
  use: linear
  n: 200
  spectrum: {use: power_law, p: 320, alpha: 1.4}
  signal: {use: source, smoothness: 1.1, decay: 0.7}
  noise_std: 0.4
decomposition:
  use: spectral_risk
  filter: [ridge, gradient_flow, gradient_descent, heavy_ball, nesterov, pcr]
  t: {from: 2, to: 2000, points: 13}
  k: 8
bounds:
  - {use: predict_risk, prefix: predicted, k: 8}
  - {use: predict_risk, prefix: refined, finite_size: true, k: 8}
  - {use: spectral_rate, prefix: theorem}

quantities:
  squared_rate: theorem_rate ** 2
checks:
  - name: gap to the predicted risk beyond three standard errors, smooth filters
    use: agreement
    value: {of: risk, at: &smooth {filter: [ridge, gradient_flow, gradient_descent, nesterov]}}
    reference: {of: predicted_risk, at: *smooth}
    high: 0.02
    why: The prediction leaves out terms of order 1/N, which are below 2% here.
  - name: the same for heavy ball and PCR, where validated
    use: agreement
    value: {of: risk, at: &rough {filter: [heavy_ball, pcr]}, where: predicted_validated}
    reference: {of: predicted_risk, at: *rough}
    high: 0.06
    why: These filters change fast with the eigenvalue, so the terms left out are larger.
  - name: the same for heavy ball at every t, with the term of order 1/N
    use: agreement
    value: {of: risk, at: {filter: heavy_ball}}
    reference: {of: refined_risk, at: {filter: heavy_ball}}
    high: 0.06
    why: That term covers the values at which the leading order is not validated.
  - name: share of the values that are validated
    value: {of: predicted_validated, mean_over: all}
    low: 0.9
    why: A flag that was mostly false would empty the checks above.
  - {name: bias on V_J, use: agreement, value: {of: bias_J, at: *smooth}, reference: {of: predicted_bias_J, at: *smooth}, high: 0.09, why: "A few directions carry it, so terms of order 1/N weigh most here."}
  - {name: bias on V_Jc, use: agreement, value: {of: bias_Jc, at: *smooth}, reference: {of: predicted_bias_Jc, at: *smooth}, high: 0.03, why: The term of order 1/N is below 3%.}
  - {name: variance on V_J, use: agreement, value: {of: variance_J, at: *smooth}, reference: {of: predicted_variance_J, at: *smooth}, high: 0.02, why: The term of order 1/N is below 2%.}
  - {name: variance on V_Jc, use: agreement, value: {of: variance_Jc, at: *smooth}, reference: {of: predicted_variance_Jc, at: *smooth}, high: 0.02, why: The term of order 1/N is below 2%.}
  - name: negative control, the squared rate over the risk at the worst t of each filter
    value: {of: squared_rate / risk, largest_over: t}
    low: 2
    why: The rate adds four terms before squaring, so it could not serve as a prediction.

figure:
  columns: 3
  panels:
    - facet: filter
      y_label: squared $\Sigma$-norm
      log: xy
      y_limits: [3e-5, 2]
      layers:
        - {use: shade, x: t, unless: predicted_validated, label: not validated}
        - {use: line, x: t, y: squared_rate, colour: grey, dash: dashed, label: squared rate}
        - {use: line, x: t, y: predicted_risk, label: "risk (line predicted, points simulated)"}
        - {use: points, x: t, y: risk, label: "risk (line predicted, points simulated)"}
        - {use: line, x: t, y: predicted_bias_J, colour: blue, label: bias on $V_J$}
        - {use: points, x: t, y: bias_J, colour: blue, marker: s, label: bias on $V_J$}
        - {use: line, x: t, y: predicted_bias_Jc, colour: sky, label: 'bias on $V_{J^c}$'}
        - {use: points, x: t, y: bias_Jc, colour: sky, marker: D, label: 'bias on $V_{J^c}$'}
        - {use: line, x: t, y: predicted_variance_J, colour: red, label: variance on $V_J$}
        - {use: points, x: t, y: variance_J, colour: red, marker: ^, label: variance on $V_J$}
        - {use: line, x: t, y: predicted_variance_Jc, colour: orange, label: 'variance on $V_{J^c}$'}
        - {use: points, x: t, y: variance_Jc, colour: orange, marker: v, label: 'variance on $V_{J^c}$'}

sizes:
  quick: {problem.n: 40, problem.spectrum.p: 64, decomposition.t: {from: 2, to: 200, points: 3}}
  full: {problem.n: 1000, problem.spectrum.p: 1600, decomposition.t.points: 25, block: 20}
