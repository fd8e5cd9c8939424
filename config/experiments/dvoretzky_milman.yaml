title: The free subspace is nearly Euclidean
chapter: "Chapter 5: Dvoretzky-Milman"
source: Shang, Theorems 2, 3, 4 and 12, Lemma 17, Propositions 13 and 17
claim: >-
  While N is below the Dvoretzky dimension d*, the norm of X_Jc'λ in l_q' is close to the width l*
  for every unit vector λ: within about sqrt(N/d*) for a Gaussian design, and within constant
  factors for any design with enough moments.
seen: >-
  Each design has two curves, the medians of the least and the largest norm found, over the width. They are exact at
  q = 2, and at q = 1 for the largest; elsewhere they come from a search, which can refute a bound
  but not confirm one, and the true Gaussian extremes lie in the blue bands. Student's t with 3
  degrees of freedom lacks the moments, and for q up to 2 it breaks away above. At q = 1, d* is only 14, and random
  signs stay far below 1 at every N, so Theorem 3 needs q > 1 (a correction). The width lies between
  the bounds of Lemma 17, of which the upper has no finite value at q = 1.
replicates: 20
sweep:
  design:
    gaussian: {}
    rademacher: {problem.design: rademacher}
    student_8: {problem.design: {use: student_t, dof: 8}}
    student_3: {problem.design: {use: student_t, dof: 3}}
    decaying: {problem.spectrum: {use: power_law, p: 2002, alpha: 0.5}}
  problem.n: [4, 16, 64]
problem:
  use: linear
  spectrum: {use: isotropic, p: 4002}
  signal: zero
decomposition:
  - {use: distortion, at: &head [1, 2], q: [1, 1.5, 2, 3], starts: 3, steps: 30}
  - {use: isomorphy, at: *head}
bounds: {use: free_body, q: [1, 1.1, 1.2, 1.35, 1.5, 1.75, 2, 2.5, 3, 4, 6]}

quantities:
  load: n / d_star
  scaled_distortion: found_distortion / sqrt(load)
checks:
  - name: Gaussian distortion found, over sqrt(N/d*)
    value: {of: scaled_distortion, at: {design: [gaussian, decaying]}}
    low: 0.1
    high: 1.3
    why: Theorem 2. At q = 2 the ratio tends to 1 by Marchenko and Pastur's law; for other q it is smaller.
  - name: slope of the Gaussian distortion in N at q = 2, where it is exact
    value: {of: found_distortion, at: {design: gaussian, q: 2}, slope: n}
    low: 0.4
    high: 0.9
    why: It tends to 1/2, and is steeper at small N, where the extremes lie inside the limiting edges.
  - name: least norm found for signs and t(8) at q > 1
    value: {of: found_min, at: {design: [rademacher, student_8], q: [1.5, 2, 3]}}
    low: 0.75
    why: Theorems 3, 4 and 12 promise a constant. For signs a single row gives 0.86 at q = 1.5.
  - name: largest norm found for them
    value: {of: found_max, at: {design: [rademacher, student_8], q: [1.5, 2, 3]}, average: median}
    high: 1.3
    why: As above. For signs a single row gives 1.11 at q = 3.
  - name: negative control, the largest norm for t(3) at q = 1.5 and the largest N
    value: {of: found_max, at: {design: student_3, q: 1.5, n: last}, average: median}
    low: 1.6
    why: Without a third moment one column dominates, and the norm leaves the band of the other laws.
  - name: negative control, the least norm for signs at q = 1
    value: {of: found_min, at: {design: rademacher, q: 1}, average: none}
    high: 0.3
    why: A single row has norm 1, against a width of 3.8 that grows like sqrt(log p).
  - name: Gaussian rows' mean norm against the width by quadrature
    use: agreement
    value: {of: row_norm, at: {design: [gaussian, decaying], n: last}}
    reference: 1
    high: 0.02
    why: The norm of a Gaussian row is an unbiased estimate of the width.
  - name: width over the upper bound of Lemma 17, from q = 1.2
    value: {of: width / width_high, at: {q: [1.2, 1.5, 2, 3, 6]}}
    low: 0.85
    high: 1.00001
    why: It is Jensen's inequality, which is nearly an equality once d* is large.
  - name: least singular value on V_J at the largest N, in every draw
    value: {of: head_min, at: {design: [gaussian, rademacher, student_8, decaying], n: last}, average: none}
    low: 0.5
    why: The constant of Proposition 17.
  - name: upper side over the bound of Proposition 13
    value: {of: upper_side / upper_side_bound, at: {design: [gaussian, rademacher, student_8, decaying]}}
    low: 0.5
    high: 1.1
    why: For a Gaussian design Chevet's inequality gives the constant 1, and the norm is about as large as either term.

figure:
  labels: {student_8: "$t(8)$", student_3: "$t(3)$", decaying: 'Gaussian, $\sigma_j = j^{-1/2}$'}
  panels:
    - facet: q
      at: {q: [3, 2, 1.5, 1], design: [gaussian, rademacher, student_8, student_3]}
      share_y: false
      x_label: $N/d_{\!*}$
      y_label: extremes of $\|\mathbb{X}_{J^c}^{\mathsf{T}}\lambda\|_{q'}/\ell_{\!*}$
      log: xy
      layers:
        - {use: band, x: &gaussian_load {of: load, at: {design: gaussian}}, y: {of: found_max, at: {design: gaussian}}, to: {of: certified_max, at: {design: gaussian}}, colour: sky, label: 'certified, Gaussian'}
        - {use: band, x: *gaussian_load, y: {of: certified_min, at: {design: gaussian}}, to: {of: found_min, at: {design: gaussian}}, colour: sky}
        - {use: guide, y: 1}
        - {use: points, x: load, y: {of: found_max, average: median}, by: design, marker: ^, joined: true, label: largest}
        - {use: points, x: load, y: {of: found_min, average: median}, by: design, marker: v, joined: true, label: least}
    - title: Lemma 17, $\sigma_j = j^{-1/2}$
      at: {design: decaying, n: last}
      x_label: $q$
      y_label: width over $\|\sigma_{J^c}^{1/2}\|_{q'}$
      log: x
      layers:
        - {use: line, x: q, y: {of: width_high, over: &length width_low / 0.7978845608}, dash: dashed, label: bounds}
        - {use: line, x: q, y: {of: width_low, over: *length}, dash: dashed}
        - {use: line, x: q, y: {of: width, over: *length}, colour: blue, label: 'width $\ell_{\!*}$'}
        - {use: points, x: q, y: {of: row_norm * width, over: *length}, colour: blue, label: simulation}
    - title: Propositions 17 and 13, Gaussian
      at: {design: decaying}
      y_label: singular value, scaled
      y_limits: [0.1, 1.6]
      log: x
      layers:
        - {use: shade, x: n, unless: n / 8, label: '$\dim V_J > N/4$'}
        - {use: guide, y: 0.5, label: bound 1/2}
        - {use: points, x: n, y: head_max, colour: black, marker: ^, joined: true, label: largest on $V_J$}
        - {use: points, x: n, y: head_min, colour: black, marker: v, joined: true, label: least on $V_J$}
        - {use: points, x: n, y: upper_side / upper_side_bound, colour: orange, joined: true, label: upper side / bound}

sizes:
  quick: {problem.spectrum.p: 202, sweep.design.decaying: {problem.spectrum: {use: power_law, p: 102, alpha: 0.5}}, sweep.problem.n: [4, 8], decomposition.0.steps: 5}
  full: {sweep.problem.n: [4, 8, 16, 32, 64, 128], decomposition.0.starts: 8, decomposition.0.steps: 100}
