title: The contour around both spectra
chapter: "Chapter 3: spectral methods"
order: 3
source: Shang, Figure 3.1, (3.50) and Lemmas 9 and 10
claim: >-
  The contour C_t surrounds the spectra of Σ and of its sample version, so a filter of the sample
  covariance is a Cauchy integral along it. Lemma 10 bounds the integral of |ψ_t| by C/t.
seen: >-
  The integral reproduces ridge and gradient flow to ten digits. Gradient descent with step 0.12 meets
  the thesis's condition (below 1/8) but blows up on the contour, so Lemma 10 needs a step below
  about 1/13 (a correction); with 0.07 it holds. For ridge, t times the integral grows like log t.
  The curves for step 0.12 leave the panels at the top.
replicates: 5
problem:
  use: linear
  n: 200
  spectrum: {use: power_law, p: 30, alpha: 2}
  signal: zero
decomposition: gram_spectrum
bounds:
  - {use: contour_outline, t: &times [10, 30, 100, 300, 1000]}
  - use: cauchy_integral
    t: *times
    filter: [ridge, gradient_flow, {use: gradient_descent, step: 0.07}, {use: gradient_descent, step: 0.12}]

checks:
  - name: error of the Cauchy integral for ridge and gradient flow, in every draw
    value: {of: cauchy_error, at: {filter: [ridge, gradient_flow]}, average: none}
    high: 1e-9
    why: It is an identity, so only quadrature and rounding remain.
  - name: the same for gradient descent with step 0.07
    value: {of: cauchy_error, at: {filter: gradient_descent}, average: none}
    high: 1e-3
    why: The filter oscillates along the contour, which a fixed set of nodes resolves less well.
  - name: negative control, the error with step 0.12 at t = 100
    value: {of: cauchy_error, at: {filter: gradient_descent_2, t: 100}, average: none}
    low: 1
    why: At the corner of the contour the residual grows at every step, so no digit survives.
  - name: top sample eigenvalue over the bound of Lemma 9
    value: {of: enclosure, average: none}
    high: 1
    why: Below 1 the contour encloses the sample spectrum.

figure:
  columns: 2
  labels: {gradient_descent: "descent, step 0.07", gradient_descent_2: "descent, step 0.12"}
  panels:
    - title: The contour at $t = 10$
      at: {t: 10, replicate: 0}
      x_label: $\mathrm{Re}\,z$
      y_label: $\mathrm{Im}\,z$
      layers: &contour
        - {use: line, x: contour_real, y: contour_imaginary, label: '$\mathcal{C}_t$'}
        - {use: scatter, x: eigenvalue, y: 0, colour: orange, marker: s, size: 7, label: 'spectrum of $\Sigma$'}
        - {use: scatter, x: {of: sample_eigenvalue, average: none}, y: 0, colour: blue, size: 4, label: 'spectrum of $\hat\Sigma$'}
    - title: Its vertex at $-1/(2t)$
      at: {t: 10, replicate: 0}
      x_label: $\mathrm{Re}\,z$
      y_label: $\mathrm{Im}\,z$
      x_limits: [-0.07, 0.14]
      y_limits: [-0.25, 0.25]
      layers: *contour
    - title: Cauchy integral against the filter
      y_label: relative error
      log: xy
      y_limits: [1e-16, 1e6]
      layers:
        - {use: points, x: t, y: cauchy_error, by: filter, joined: true}
    - title: The integral of Lemma 10
      y_label: $t\,\int_{\mathcal{C}_t} |\psi_t(z)|\,|dz|$
      log: xy
      y_limits: [1, 1e6]
      layers:
        - {use: points, x: t, y: residual_mass, by: filter, joined: true}
