title: The LASSO that recovers the support
chapter: "Chapter 1: the method"
order: 7
source: Shang, Proposition 16 and (1.39)
claim: >-
  When the LASSO recovers a support of size s with a penalty above σ sqrt(log(ep/s)/N), its error is
  at least a twentieth of the rate σ sqrt(s log(ep/s)/N), for this very signal.
seen: >-
  Three coefficients among 4000. The support is recovered once the penalty is 1.5 to 2 times the
  threshold. The error is then close to λ sqrt(s), about ten times the bound (1.39), so at the least such
  penalty it is within a small factor of the rate. It goes on growing with λ, so a matching upper
  bound needs a penalty of the order of the threshold too. The prediction gives the error over all draws,
  and at twice the threshold it stays near twice the rate up to N = 1e5.
replicates: 32
sweep:
  problem.n: [100, 200, 400]
theory: {n: [1e5]}
problem:
  use: linear
  spectrum: {use: isotropic, p: 4000}
  signal: {use: explicit, values: [3, -3, 3]}
  noise_std: 1
fit: {use: lasso, lam: {from: 0.15, to: 1.2, points: 7}}
bounds:
  - lasso_support
  - {use: predict_risk, prefix: predicted}
  - {use: predict_risk, prefix: doubled, method: {use: lasso, lam: 2 * sqrt((1 + log(p / 3)) / n)}}

quantities:
  on_event: {of: error, where: event, average: none}
  least_error: {of: {of: on_event, average: none, smallest_over: lam}}
  risk: {of: {of: error, average: none, power: 2}}
  rate_at_any_n: sqrt(3 * (1 + log(p / 3)) / n)
checks:
  - name: error over the bound (1.39), in every draw on the event
    value: {of: on_event / lower_bound, average: none}
    low: 1
    why: On the event it is deterministic.
  - name: error over the rate, in every such draw that meets the hypotheses
    value: {of: on_event / rate, where: admissible, average: none}
    low: 0.05
    why: The constant of Proposition 16.
  - name: miss of the closed form for the error, in every draw with the right support
    value: {of: identity_error, average: none}
    high: 1e-8
    why: It restates the optimality conditions.
  - name: least error on the event over the rate
    value: least_error / rate
    low: 1
    high: 3.5
    why: False positives end near sqrt(2) times the threshold, and the grid of penalties has steps of sqrt(2).
  - name: error over λ sqrt(s), on average on the event
    value: {of: {of: on_event / shrinkage, average: none, mean_over: lam}}
    low: 0.85
    high: 1.3
    why: The closed form is the shrinkage λ sqrt(s), up to the noise and to the distance from X_S'X_S/N to I.
  - name: share of draws on the event, at the best penalty
    value: {of: event, largest_over: lam}
    low: 0.45
    why: Its condition on the noise holds with probability 0.89, and without it the other checks say nothing.
  - name: gap to the predicted risk beyond three standard errors, over all draws, where validated
    use: agreement
    value: {of: risk, where: predicted_validated}
    reference: predicted_risk
    high: 0.08
    why: The flag stands for 5%, and 32 draws of a skewed risk often put its standard error too low.
  - name: predicted error over the rate at twice the threshold, at every N
    value: sqrt(doubled_risk) / rate_at_any_n
    low: 1
    high: 3.5
    why: The band of the simulation at the least penalty on the event, which is about this one.

figure:
  panels:
    - title: The event $\Omega_{\mathrm{LASSO}}$
      x_label: &penalty $\lambda$ over $\sigma_\xi\sqrt{\log(ep/s)/N}$
      y_label: share of draws
      y_limits: [-0.04, 1.04]
      log: x
      layers:
        - {use: guide, x: 1, label: threshold}
        - {use: points, x: margin_lam, y: event, by: n, joined: true}
    - title: The error over the rate
      x_label: *penalty
      y_label: $\|\hat\beta - \beta^{\!*}\|_2$ over the rate
      log: xy
      y_limits: [0.02, 15]
      layers:
        - {use: guide, y: 0.05, colour: black, dash: dotted, label: Proposition 16}
        - {use: line, x: margin_lam, y: {of: lower_bound / rate, where: admissible}, alike: n, dash: dashed, label: (1.39)}
        - {use: line, x: margin_lam, y: shrinkage / rate, alike: n, colour: grey, label: '$\lambda\sqrt{s}$'}
        - {use: line, x: margin_lam, y: sqrt(predicted_risk) / rate, by: n, label: 'prediction, all draws'}
        - {use: points, x: margin_lam, y: on_event / rate, by: n, label: on the event}
    - title: At the least penalty on the event
      y_label: $\|\hat\beta - \beta^{\!*}\|_2$
      y_limits: [5e-4, 2]
      log: xy
      layers:
        - {use: line, x: n, y: rate_at_any_n, colour: grey, dash: dashed, label: rate}
        - {use: line, x: n, y: rate_at_any_n / 20, dash: dotted, label: Proposition 16}
        - {use: line, x: n, y: sqrt(doubled_risk), colour: purple, label: prediction at twice the threshold}
        - {use: points, x: n, y: least_error, label: simulation}

sizes:
  quick: {sweep.problem.n: [50, 100], problem.spectrum.p: 300}
  full: {sweep.problem.n: [100, 200, 400, 800, 1600], problem.spectrum.p: 20000, fit.lam: {from: 0.075, to: 1.2, points: 9}, block: 4}
