title: The plateau in the sample spectrum
chapter: "Chapter 1: the method"
order: 2
source: Shang, Figure 1.1 and Theorem 4
claim: >-
  Past the first k eigenvalues, the spectrum of X'X/N + I/t does not follow that of Σ. It forms a
  plateau of height Tr(Σ_Jc)/N + 1/t, which is why nothing can be estimated on V_Jc.
seen: >-
  Five large eigenvalues and a flat tail of trace 10, with N = 100 and t = 10. As p grows, sample
  eigenvalues 6 to N close in on the plateau, between the Marchenko-Pastur edges, while those of Σ
  fall to 1/t. The plateau holds N - k eigenvalues only (a correction): the other p - N equal 1/t.
replicates: 10
sweep:
  problem.spectrum.p: [400, 2000, 20000]
problem:
  use: linear
  n: 100
  spectrum: {use: plateau, k: 5, head: [1, 0.9, 0.8, 0.7, 0.6], tail_trace: 10}
  signal: zero
decomposition: {use: gram_spectrum, shift: 0.1}
bounds: {use: gram_plateau, k: 5}

quantities:
  bulk: {of: sample_eigenvalue / plateau, where: in_tail, at: {p: last}, average: none}
checks:
  - name: eigenvalues 6 to N over the plateau, in every draw at the largest p
    value: bulk
    low: 0.88
    high: 1.12
    why: The Marchenko-Pastur edges are 0.93 and 1.07 there; the band leaves room for fluctuation.
  - name: their median over the plateau
    value: {of: bulk, average: none, median_over: all}
    low: 0.98
    high: 1.02
    why: The bulk is centred on the plateau up to terms of order N/p.
  - name: their median over the eigenvalues of Σ + I/t
    value: {of: sample_eigenvalue / population_eigenvalue, where: in_tail, at: {p: last}, median_over: all}
    low: 1.8
    why: The plateau is 1.99 times as high. A sample spectrum that followed Σ would give 1.

figure:
  panels:
    - facet: p
      x_label: rank $j$
      y_label: eigenvalue
      log: xy
      layers:
        - {use: band, x: rank, y: {of: lower_edge, where: in_tail}, to: upper_edge, colour: sky, label: Marchenko-Pastur range}
        - {use: guide, y: plateau, colour: black, label: '$\mathrm{Tr}(\Sigma_{J^c})/N + t^{-1}$'}
        - {use: line, x: rank, y: population_eigenvalue, colour: red, label: '$\Sigma + t^{-1}I$'}
        - {use: points, x: rank, y: sample_eigenvalue, colour: blue, label: '$\mathbb{X}^{\mathsf{T}}\mathbb{X}/N + t^{-1}I$'}

sizes:
  quick: {sweep.problem.spectrum.p: [400, 2000]}
  full: {sweep.problem.spectrum.p: [400, 4000, 200000]}
