title: The prediction on real tables
chapter: Real data
source: >-
  Shang, Definition 8. Data bundled with scikit-learn: Optical Recognition of Handwritten Digits
  (E. Alpaydin and C. Kaynak, UCI Machine Learning Repository), and the diabetes study of B. Efron,
  T. Hastie, I. Johnstone and R. Tibshirani, Least Angle Regression (2004)
claim: >-
  Take a table as the population, with its covariance as Sigma, least squares on all rows as the
  signal and the residual as noise. Near the best t, the risk predicted from the spectrum alone then
  matches that of training on N of its rows, although the features are far from Gaussian. This is no
  statement of the thesis, and is checked numerically only.
seen: >-
  The digits are classed as even or odd. Lines are predictions and points are simulations. They
  agree within a few percent up to the best t, and so does the split over the top ten directions
  and the rest. With little regularisation the prediction is too low, most of all on the
  heavy-tailed products of the diabetes features.
replicates: 100
sweep:
  table:
    digits: {problem.bundled: digits, problem.positive: [0, 2, 4, 6, 8]}
    digits_relu: {problem.bundled: digits, problem.positive: [0, 2, 4, 6, 8], problem.relu_features: 400}
    diabetes: {problem.bundled: diabetes, problem.scale: true, problem.degree: 2}
  problem.n: [30, 100]
problem: {use: dataset}
fit: {use: spectral, filter: [ridge, gradient_flow], t: {from: 0.1, to: 1000, points: 13}}
decomposition: {use: dimension, k: 10}
bounds: {use: predict_risk, k: 10, prefix: predicted}

quantities:
  test_risk: risk + noise_std ** 2
  predicted_test_risk: predicted_risk + noise_std ** 2
checks:
  - name: least predicted test risk against the least measured, beyond three standard errors
    use: agreement
    value: {of: predicted_test_risk, smallest_over: t}
    reference: {of: test_risk, smallest_over: t}
    high: 0.06
    why: A pilot with 200 draws saw at most 5.3% at the best t.
  - name: predicted against measured test risk of the digits at every t, beyond three standard errors
    use: agreement
    value: {of: predicted_test_risk, at: {table: [digits, digits_relu]}}
    reference: {of: test_risk, at: {table: [digits, digits_relu]}}
    high: 0.08
    why: The pilot saw at most 7% at the worst t.
  - name: negative control, predicted over measured test risk for diabetes at t = 1000, N = 30
    value: {of: predicted_test_risk / test_risk, at: {table: diabetes, t: last, n: first, filter: gradient_flow}}
    high: 0.85
    why: Products of features have heavy tails, and with little regularisation the pilot's prediction was 42% too low.

figure:
  labels: {digits: digits, digits_relu: "digits, 400 ReLU features", diabetes: "diabetes, degree 2"}
  panels:
    - facet: table
      y_label: test risk / variance of $Y$
      log: xy
      layers:
        - {use: line, x: t, y: predicted_test_risk, by: filter, style_by: n}
        - {use: points, x: t, y: test_risk, by: filter, style_by: n}
    - facet: table
      title: Split
      at: {filter: ridge, n: last}
      y_label: excess risk of ridge, $N = 100$
      log: xy
      layers:
        - {use: line, x: t, y: predicted_estimation_risk, colour: purple, label: 'on $V_J$, the top 10 directions'}
        - {use: points, x: t, y: estimation_risk, colour: purple, label: 'on $V_J$, the top 10 directions'}
        - {use: line, x: t, y: predicted_free_risk, colour: green, label: 'on $V_{J^c}$'}
        - {use: points, x: t, y: free_risk, colour: green, label: 'on $V_{J^c}$'}

sizes:
  quick: {sweep.problem.n: [20], fit.t.points: 4}
  full: {sweep.problem.n: [30, 100, 300], fit.t.points: 25, block: 50}
