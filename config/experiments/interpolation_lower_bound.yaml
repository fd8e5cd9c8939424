title: The lower bound for the minimum l2 interpolator, printed and corrected
chapter: "Chinot and Lerasle: the minimum l2 interpolator"
order: 2
source: Chinot and Lerasle, Corollary 2 and the example after it
claim: >-
  At a low signal-to-noise ratio the risk is at least of the order |ξ|²/max(N, k̄). The paper prints
  min(N, k̄), but its proof gives the maximum (a correction).
seen: >-
  N = 50, no signal and |ξ| = 1. With Σ = I the risk falls like 1/p, far below the printed bound,
  which would forbid benign overfitting; it follows the corrected one. On the paper's three-level
  spectrum k̄ stays near 3N, and the risk stays of the order 1/N however large p is. There the
  lower bound of Theorem 1 does not: the step to the corollary drops a constant in ρ², and with it
  the last level.
replicates: 30
sweep:
  spectrum, size:
    isotropic: {500: &flat {problem.spectrum: {use: isotropic, p: size}}, 2000: *flat, 8000: *flat, 32000: *flat, 128000: *flat}
    three_levels:  # the last level holds just under a quarter of the trace from k* on
      500: {problem.spectrum: {use: levels, values: [1, 0.01, 0.001444], multiplicities: [3, 151, 346]}}
      2000: {problem.spectrum: {use: levels, values: [1, 0.01, 0.0002706], multiplicities: [3, 151, 1846]}}
      8000: {problem.spectrum: {use: levels, values: [1, 0.01, 6.366e-05], multiplicities: [3, 151, 7846]}}
      32000: {problem.spectrum: {use: levels, values: [1, 0.01, 1.568e-05], multiplicities: [3, 151, 31846]}}
      128000: {problem.spectrum: {use: levels, values: [1, 0.01, 3.907e-06], multiplicities: [3, 151, 127846]}}
problem: {use: linear, n: 50, signal: zero, bartlett: true}
fit: {use: corrupted_interpolant, noise_norm: 1, corruption: [gaussian]}
decomposition: {use: dimension, k: 0}
bounds: l2_interpolator_bounds

checks:
  - name: risk over the corrected bound
    value: {of: risk / corollary_2, where: [admissible, low_snr]}
    low: 0.5
    high: 1.6
    why: With Σ = I the ratio tends to 3/4, since k̄ is 3p/4. The bound is sharp on both spectra.
  - name: risk over the printed bound, Σ = I at the largest p
    value: {of: risk / corollary_2_printed, at: {spectrum: isotropic, size: last}, where: [admissible, low_snr]}
    high: 0.01
    why: The ratio is N/p, so no constant saves the printed form.
  - name: error over the lower bound of Theorem 1, in every draw
    value: {of: sqrt(risk) / lower, average: none}
    low: 1
    why: The theorem is right as printed; only the corollary is not.
  - name: N times the risk on three levels
    value: {of: risk * n, at: {spectrum: three_levels}}
    low: 0.18
    high: 0.36
    why: It does not vanish as p grows, which is the point of the paper's example.

figure:
  columns: 2
  labels: {isotropic: '$\Sigma = I$', three_levels: Three levels}
  panels:
    - facet: spectrum
      at: {corruption: gaussian, noise_norm: 1}
      x_label: dimension $p$
      y_label: risk
      log: xy
      layers:
        - {use: line, x: size, y: corollary_2_printed, colour: red, dash: dashed, label: 'printed, $\|\xi\|_2^2/(N \wedge \bar k)$'}
        - {use: line, x: size, y: corollary_2, label: 'corrected, $\|\xi\|_2^2/(N \vee \bar k)$'}
        - {use: line, x: size, y: lower ** 2, colour: grey, dash: dotted, label: 'Theorem 1, squared'}
        - {use: points, x: size, y: risk, colour: blue, label: simulation}

sizes:
  quick: {problem.n: 40}
  full: {block: 100}
