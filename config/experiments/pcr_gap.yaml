title: Principal components regression needs a spectral gap
chapter: "Chapter 3: spectral methods"
order: 4
source: Shang, Theorem 9 and (3.9)
claim: >-
  If the cut b/t lies in a gap θ of the spectrum, the error of PCR is at most of the order of the
  rate plus □/θ² times the norm of Σ_J^(-1/2) β*_J.
seen: >-
  Five eigenvalues 1 and sixty of 0.1, with the signal of energy 1 on the five. With noise, the error is 0.8
  times the rate at every N. Without noise the rate is 0 and the error still falls like N^(-1/2),
  so the extra term is needed, though it is 25 to 140 times the error. Where the cut meets the top
  eigenvalues there is no gap, and the error is about four times the rate.
replicates: 30
sweep:
  problem.n: [250, 500, 1000, 2000, 4000]
  problem.noise_std: [0, 1]
problem:
  use: linear
  spectrum: {use: plateau, p: 65, k: 5, tail: 0.1}
  signal: {use: flat, k: 5, energy: 1}
fit: {use: spectral_moments, filter: pcr, t: [0.52, 0.6, 0.7, 0.85, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16]}
decomposition: estimation_dimension
bounds:
  - pcr_rate
  - {use: predict_risk, prefix: predicted}

quantities:
  error: sqrt(risk)
  predicted_error: sqrt(predicted_risk)
checks:
  - name: error over rate with noise, at t = 1
    value: {of: error / rate, at: {noise_std: 1, t: 1}, where: admissible}
    low: 0.65
    high: 0.95
    why: The prediction gives 0.80 at every N.
  - name: slope of the error in N without noise
    value: {of: error, at: {noise_std: 0, t: 1}, slope: n}
    low: -0.6
    high: -0.4
    why: The sample's eigenvectors tilt by N^(-1/2), which the rate does not see.
  - name: error over the bound of Theorem 9 wherever its hypotheses hold
    value: {of: error / upper_rate, where: admissible}
    high: 1
    why: The theorem, with its constant set to 1.
  - name: the same with the conjectured term that is free of units
    value: {of: error / invariant_upper_rate, where: admissible}
    high: 1
    why: Checked numerically only.
  - name: negative control, error over rate with the cut among the top eigenvalues
    value: {of: error / rate, at: {noise_std: 1, t: 0.52, n: first}, unless: admissible}
    low: 2.5
    why: About two of the five directions fall below the cut, which leaves an error of 0.6 against a rate of 0.16.

figure:
  panels:
    - title: With noise, $t = 1$
      at: {noise_std: 1, t: 1}
      y_label: error
      log: xy
      layers:
        - {use: line, x: n, y: upper_rate, colour: red, dash: dashed, label: bound of Theorem 9}
        - {use: line, x: n, y: rate, colour: red, label: rate}
        - {use: line, x: n, y: predicted_error, colour: blue, label: prediction}
        - {use: points, x: n, y: error, colour: blue, label: simulation}
    - title: Without noise, where the rate is 0
      at: {noise_std: 0, t: 1}
      y_label: error
      log: xy
      layers:
        - {use: line, x: n, y: upper_rate, colour: red, dash: dashed, label: bound of Theorem 9}
        - {use: line, x: n, y: predicted_error, colour: blue, label: prediction}
        - {use: points, x: n, y: error, colour: blue, label: simulation}
    - title: Moving the cut, with noise, $N = 250$
      at: {noise_std: 1, n: first}
      y_label: error
      log: xy
      layers:
        - {use: shade, x: t, unless: admissible}
        - {use: line, x: t, y: rate, colour: red, label: rate}
        - {use: line, x: t, y: predicted_error, colour: blue, label: prediction}
        - {use: points, x: t, y: error, colour: blue, label: simulation}

sizes:
  quick: {sweep.problem.n: [250, 500], fit.t: [0.52, 1, 2]}
  full: {sweep.problem.n: [250, 1000, 4000, 16000, 64000]}
