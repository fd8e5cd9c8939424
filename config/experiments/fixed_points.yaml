title: Fixed points on V_J and on the whole space
chapter: "Chapter 1: the method"
order: 4
source: Shang, Definitions 1 to 3 and Theorem 1
claim: >-
  Restricting the model to V_J lowers the multiplier fixed point and makes the quadratic one vanish.
  With probability 1 - 2 delta, the error of ridge is at most the least solution of (1.7).
seen: >-
  On V_J the quadratic fixed point is 0 at every N; on the whole space it stays positive until N
  passes 8p. There (1.7) has no solution beyond a moderate t, although ridge still does well. Where
  it has one, the bound holds in every draw, and is many times the error, because of the factor
  1/box. At small t the two bounds coincide.
replicates: 30
sweep:
  # The signal lies on the five spikes, so the second problem is the first restricted to V_J.
  model:
    whole: {problem.spectrum: {use: plateau, p: 100, k: 5, tail: 0.05}}
    head: {problem.spectrum: {use: isotropic, p: 5}}
  problem.n: [100, 200, 400, 800, 1600]
problem: {use: linear, signal: {use: flat, k: 5, norm: 1}, noise_std: 0.5}
fit: {use: spectral, filter: ridge, t: {from: 0.1, to: 1e4, points: 16}}
decomposition: {use: dimension, k: 5}
bounds:
  - {use: fixed_points, radius: 2, box: 0.1, curvature: 0.5, delta: 0.1, draws: 200}
  - {use: fixed_point_bound, box: 0.1, curvature: 0.5, delta: 0.1, draws: 200}

quantities:
  error: sqrt(risk)
checks:
  - name: quadratic fixed point on V_J from N = 200 up
    value: {of: quadratic, at: {model: head, n: [200, 400, 800, 1600]}}
    high: 0
    why: The least sample eigenvalue is about (1 - sqrt(5/N))^2, which is 0.71 or more, against the 0.5 asked for.
  - name: quadratic fixed point on the whole space up to N = 400
    value: {of: quadratic, at: {model: whole, n: [100, 200, 400]}}
    low: 0.447
    high: 2
    why: Up to N = 4p the restricted isometry fails, so it lies between the radius 2 times the roots of 0.05 and of 1.
  - name: multiplier fixed point on V_J over that on the whole space
    value: {of: {of: multiplier, at: {model: head}}, over: {of: multiplier, at: {model: whole}}}
    high: 1
    why: V_J is a subset. The ratio is about 0.9 at small N, where the ball limits both, and falls as N grows.
  - name: multiplier fixed point on V_J from N = 400 up, times the root of N
    value: {of: multiplier * sqrt(n), at: {model: head, n: [400, 800, 1600]}}
    low: 26.6
    high: 34.2
    why: >-
      Inside the ball it is (2 sigma/box) times the root of 9.24, the 90% quantile of a chi-square
      with 5 degrees, which makes 30.4. The band is four standard errors of a quantile of 200 draws.
  - name: error of ridge over the bound of Theorem 1, in every draw
    value: {of: error / bound, average: none}
    high: 1
    why: The theorem has no unnamed constant. It allows a fifth of the draws to fail, and this allows none.
  - name: bound of Theorem 1 over the error on V_J at the largest t, largest N
    value: {of: bound / error, at: {model: head, t: last, n: last}}
    low: 20
    high: 34
    why: >-
      From the theory, (2/box) times the root of 9.24/5, which is 27. The band is four
      standard errors of 6.5%.

figure:
  labels: {whole: 'whole space, $p = 100$', head: '$V_J$, $k = 5$'}
  panels:
    - title: Fixed points in a ball of radius 2
      at: {radius: 2}
      y_label: fixed point
      log: x
      layers:
        - {use: line, x: n, y: multiplier, by: model, label: multiplier $r_M$}
        - {use: line, x: n, y: quadratic, by: model, dash: dashed, label: quadratic $r_Q$}
    - title: Theorem 1
      facet: n
      share_y: true
      at: {n: [800, 1600]}
      y_label: error
      log: xy
      layers:
        - {use: shade, x: t, unless: solvable, label: (1.7) has no solution on the whole space}
        - {use: line, x: t, y: bound, by: model, label: bound $r_*$}
        - {use: points, x: t, y: error, by: model, label: ridge}

sizes:
  quick: {bounds.0.draws: 10, bounds.1.draws: 10, sweep.model.whole: {problem.spectrum: {use: plateau, p: 40, k: 5, tail: 0.05}}}
  full: {bounds.0.draws: 2000, bounds.1.draws: 2000}
