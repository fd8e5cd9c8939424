title: Max margin and logistic regression across the threshold of separability
chapter: "Chapter 4: interpolants and max margin"
order: 8
source: Shang, Definition 19 and Theorem 11; the prediction is from the convex Gaussian min-max theorem, checked numerically
claim: >-
  The classes become separable at a sharp p/N, below 1/2. Past it, logistic regression with a faint
  penalty nears the max-margin classifier. Three scalar equations give the error rate of both.
seen: >-
  N = 120, Λ = I and separation 1. The share of separable samples passes 1/2 at the predicted threshold.
  The error rate of logistic regression rises steeply up to there, and then follows that of max margin,
  which exists only past it. The predicted lines pass through the simulated points, except for max margin
  at the threshold, where only the luckier samples have an answer.
replicates: 30
sweep:
  model:
    gaussian_mixture: {problem.use: gaussian_mixture}
    logistic: {problem.use: logistic}
  ratio: [0.05, 0.1, 0.2, 0.275, 0.35, 0.45, 0.7, 1.5, 3]
theory: {ratio: {from: 0.03, to: 30, points: 30}}
problem:
  use: gaussian_mixture
  n: 120
  spectrum: {use: isotropic, p: ratio * n}
  signal: {use: explicit, values: [1]}
fit: [max_margin, {use: logistic, penalty: 0.01}]
decomposition: classifier_split
bounds: [{use: predict_risk, prefix: predicted}, separability_threshold]

quantities:
  room: (p - separable_p) / sqrt(n)
checks:
  - name: gap to the predicted error rate beyond three standard errors, where validated
    use: agreement
    value: {of: risk, where: predicted_validated}
    reference: predicted_risk
    high: 0.03
    why: An error rate varies little between samples, so it is predicted better than a squared norm.
  - name: share of logistic regression's values that are validated
    value: {of: logistic_predicted_validated, mean_over: all}
    low: 0.6
    why: A flag that was mostly false would empty the check above.
  - name: share of draws separable, 1.5 sqrt(N) or more above the threshold
    value: {of: max_margin_solved, where: room > 1.5}
    low: 0.85
    why: The transition has a standard deviation of about sqrt(N)/2, as for tosses of a coin.
  - name: the same, as far below it
    value: {of: max_margin_solved, where: room < -1.5}
    high: 0.15
    why: The same width.
  - name: error rate of logistic regression over that of max margin, at the largest p
    value: {of: logistic_risk / max_margin_risk, at: {ratio: last}}
    low: 0.97
    high: 1.03
    why: As the penalty vanishes, the direction of logistic regression tends to that of max margin.
  - name: negative control, share of draws separable at p = 0.45 N
    value: {of: max_margin_solved, at: {ratio: 0.45}}
    low: 0.75
    why: Labels that ignored X would be separable in a sixth of the draws, since their threshold is N/2.

figure:
  labels: {gaussian_mixture: mixture, max_margin: max margin}
  panels:
    - title: Separability
      x_label: $p$ over the predicted threshold
      y_label: share of draws
      y_limits: [-0.04, 1.04]
      log: x
      layers:
        - &threshold {use: guide, x: 1, label: predicted threshold}
        - {use: points, x: p / separable_p, y: max_margin_solved, style_by: model, joined: true}
    - facet: model
      x_label: $p/N$
      y_label: error rate
      log: x
      layers:
        - {<<: *threshold, x: separable_p / n}
        - {use: line, x: p / n, y: max_margin_predicted_risk, colour: red, label: &margin "max margin (line predicted)"}
        - {use: points, x: p / n, y: max_margin_risk, colour: red, marker: ^, label: *margin}
        - {use: line, x: p / n, y: logistic_predicted_risk, colour: blue, label: &logistic logistic regression}
        - {use: points, x: p / n, y: logistic_risk, colour: blue, marker: D, label: *logistic}

sizes:
  quick: {problem.n: 40, sweep.ratio: [0.1, 0.45, 2], theory.ratio.points: 4}
  full: {problem.n: 600}
