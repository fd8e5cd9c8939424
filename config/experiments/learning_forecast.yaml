title: What more rows would buy, forecast from one sample
chapter: Real data
source: >-
  The ridge formula behind predict_risk, read from a sample. Data bundled with scikit-learn: Optical
  Recognition of Handwritten Digits (E. Alpaydin and C. Kaynak, UCI Machine Learning Repository),
  and the diabetes study of B. Efron, T. Hastie, I. Johnstone and R. Tibshirani, Least Angle
  Regression (2004)
claim: >-
  One sample of N rows is enough to forecast how the error of tuned ridge falls at up to 8N, more
  closely than a power law fitted to its subsamples. This is no statement of the thesis, and is
  checked numerically only.
seen: >-
  Lines and bands are averages over the samples. On both tables the forecast follows the truth, while
  the power law promises too much. It is too hopeful on the power-law spectrum, where it does little
  better than its rival, and too cautious on the steep curve of the isotropic features. The tables
  are taken as populations, and the digits are classed as even or odd.
replicates: 20
sweep:
  data:
    digits: {problem: {use: dataset, n: 80, bundled: digits, positive: [0, 2, 4, 6, 8]}}
    diabetes: {problem: {use: dataset, n: 50, bundled: diabetes}}
    power_law:
      problem:
        use: linear
        n: 60
        spectrum: {use: power_law, p: 300, alpha: 1.5}
        signal: {use: source, smoothness: 1}
        noise_std: 0.3
    isotropic:
      problem:
        use: linear
        n: 60
        spectrum: {use: isotropic, p: 120}
        signal: {use: flat, k: 1}
        noise_std: 0.3
problem: {use: dataset}
bounds:
  - {use: forecast, factor: &factors [1.4, 2, 2.8, 4, 5.6, 8]}
  - {use: power_law_forecast, factor: *factors}
  - {use: learning_curve, factor: *factors}

quantities:
  miss: {of: {of: abs(log(ratio / true_ratio)), average: none}, average: median}
  power_law_miss: {of: {of: abs(log(power_law_ratio / true_ratio)), average: none}, average: median}
  covered: {of: {of: (ratio_low <= true_ratio) * (true_ratio <= ratio_high), average: none}, average: mean}
checks:
  - name: median miss of the forecast over that of the power law, averaged over the data
    value:
      of: {of: miss, at: {factor: [2, 4, 8]}, mean_over: data}
      over: {of: power_law_miss, at: {factor: [2, 4, 8]}, mean_over: data}
    high: 1
    why: The claim is that it misses by less.
  - name: share of the 90% intervals that hold the true ratio
    value: {of: covered, mean_over: all}
    low: 0.8
    why: With 80 draws, a true coverage of 90% falls below 80% in under one run of a hundred.

figure:
  labels: {power_law: power-law spectrum, isotropic: "isotropic, $p = 2N$"}
  columns: 4
  panels:
    - facet: data
      x_label: rows / $N$
      y_label: error / error at $N$
      log: x
      layers:
        - {use: band, x: factor, y: ratio_low, to: ratio_high, colour: blue, label: 90% interval}
        - {use: line, x: factor, y: ratio, colour: blue, label: forecast}
        - {use: line, x: factor, y: power_law_ratio, colour: orange, dash: dashed, label: power law}
        - {use: points, x: factor, y: true_ratio, label: truth}
    - facet: data
      title: Miss
      x_label: rows / $N$
      y_label: median miss in log ratio
      share_y: false
      log: x
      layers:
        - {use: points, x: factor, y: miss, colour: blue, joined: true, label: forecast}
        - {use: points, x: factor, y: power_law_miss, colour: orange, joined: true, label: power law}

sizes:
  quick: {bounds.1.subsamples: 1, bounds.2.draws: 2}
  full: {bounds.2.draws: 1000}
