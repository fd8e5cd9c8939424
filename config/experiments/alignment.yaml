title: Alignment of the signal with the top eigenvectors
chapter: "Chapter 3: spectral methods"
order: 8
source: Shang, Definitions 14 and 15
claim: >-
  The risk of a spectral method is controlled by the signal outside the top k eigenvectors. However
  it is tuned, it cannot fall much below σ_ξ² k°/N, where k° is the balance dimension.
seen: >-
  N = 200, σ_j = j^-1.5 and noise 0.5. A signal of energy 1 on five adjacent eigenvectors is moved
  down the spectrum, and the best risk of all three filters follows σ_ξ² k°/N within a factor of 5.
  At a fixed t, the risk is a constant plus the energy left beyond k*. That constant is the noise on
  V_J, so the function Φ of Definition 14 cannot vanish at 0.
replicates: 8
sweep:
  family, step:
    moved:
      1: {problem.signal: {use: modes, at: [1, 2, 3, 4, 5], energy: 1}}
      2: {problem.signal: {use: modes, at: [6, 7, 8, 9, 10], energy: 1}}
      3: {problem.signal: {use: modes, at: [21, 22, 23, 24, 25], energy: 1}}
      4: {problem.signal: {use: modes, at: [61, 62, 63, 64, 65], energy: 1}}
      5: {problem.signal: {use: modes, at: [151, 152, 153, 154, 155], energy: 1}}
      6: {problem.signal: {use: modes, at: [396, 397, 398, 399, 400], energy: 1}}
    leaking:  # σ_400 is 1/8000, so the energy there runs from 1e-4 to 1.25
      1: {problem.signal: {use: modes, at: [1, 400], values: [1, 1]}}
      2: {problem.signal: {use: modes, at: [1, 400], values: [1, 2.5]}}
      3: {problem.signal: {use: modes, at: [1, 400], values: [1, 6]}}
      4: {problem.signal: {use: modes, at: [1, 400], values: [1, 16]}}
      5: {problem.signal: {use: modes, at: [1, 400], values: [1, 40]}}
      6: {problem.signal: {use: modes, at: [1, 400], values: [1, 100]}}
problem:
  use: linear
  n: 200
  spectrum: {use: power_law, p: 600, alpha: 1.5}
  noise_std: 0.5
decomposition: {use: spectral_risk, filter: [ridge, gradient_flow, pcr], t: {from: 1, to: 1e4, points: 25}}
bounds:
  - {use: balance_dimension, prefix: balance}
  - {use: spectral_rate, prefix: term}

quantities:
  best: {of: risk, at: {family: moved}, smallest_over: t}
  floor: {of: balance_floor, at: {family: moved}}
  unestimated: {of: term_bias_Jc, power: 2, at: &fixed {family: leaking, t: 100}}
  phi: {of: unestimated + term_variance_J ** 2, at: *fixed}
checks:
  - name: best risk over σ_ξ² k°/N
    value: best / floor
    low: 1
    high: 7
    why: The floor counts the noise on V_J only, and a misaligned signal also costs bias.
  - name: risk at t = 100 over Φ, in every draw
    value: {of: {of: risk, at: *fixed}, over: phi, average: none}
    high: 1.6
    why: Definition 14, with Φ(x) = x + σ_ξ² k*/N up to this factor. Unestimated signal also acts as noise, which adds k*/N = 17% of it.
  - name: negative control, risk over the unestimated energy when that is least
    value: {of: {of: risk, at: *fixed}, over: unestimated, at: {step: 1}}
    low: 100
    why: A Φ that vanished at 0 would keep this bounded.

figure:
  columns: 2
  panels:
    - title: Moving the signal down the spectrum
      x_label: balance dimension $k^\circ$
      y_label: risk at the best $t$
      log: xy
      layers:
        - {use: shade, x: &balance {of: balance_k, at: {family: moved}}, unless: {of: balance_efficient, at: {family: moved}}, label: 'deficient'}
        - {use: line, x: *balance, y: floor, colour: grey, dash: dashed, label: '$\sigma_\xi^2 k^\circ/N$'}
        - {use: points, x: *balance, y: best, by: filter, joined: true}
    - title: Leaving energy beyond $k^*$, $t = 100$
      x_label: 'unestimated energy $x = \|\Sigma_{J^c}^{1/2}\beta^*_{J^c}\|_2^2$'
      y_label: risk
      log: xy
      layers:
        - {use: line, x: unestimated, y: phi, colour: grey, dash: dashed, label: '$\Phi(x) = x + \sigma_\xi^2 k^*/N$'}
        - {use: points, x: unestimated, y: {of: risk, at: *fixed}, by: filter, joined: true}

sizes:
  quick: {problem.n: 40, decomposition.t.points: 5}
  full: {decomposition.t.points: 81, block: 25}
