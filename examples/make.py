"""Write the example files. The data are synthetic.

spectra.csv imitates near-infrared spectra of 120 samples at 200 wavelengths. Each spectrum mixes
25 smooth bands, and the protein content is a noisy sum of the amounts of three of them.
new_spectra.csv has five more samples, without their protein.
eigenvalues.csv has five strong directions over a flat tail of a million.
"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
rng = np.random.default_rng(0)

wavelengths = np.arange(1100, 2500, 7)
centres, widths = rng.uniform(1100, 2500, (25, 1)), rng.uniform(25, 120, (25, 1))
bands = np.exp(-(((wavelengths - centres) / widths) ** 2) / 2)
amounts = rng.normal(size=(120, 25))
strengths = 0.1 / np.arange(1, 26)
absorbance = 0.6 + (amounts * strengths) @ bands + 0.002 * rng.normal(size=(120, 200))
protein = 12 + amounts[:, [1, 3, 6]] @ [1.0, -0.7, 0.5] + 0.5 * rng.normal(size=120)
table = pd.DataFrame(absorbance.round(3), columns=[f"nm{length}" for length in wavelengths])
table.insert(0, "protein", protein.round(2))
table.to_csv(HERE / "spectra.csv", index=False, lineterminator="\n")

fresh = 0.6 + (rng.normal(size=(5, 25)) * strengths) @ bands + 0.002 * rng.normal(size=(5, 200))
new = pd.DataFrame(fresh.round(3), columns=table.columns[1:])
new.to_csv(HERE / "new_spectra.csv", index=False, lineterminator="\n")

spectrum = {
    "eigenvalue": [1, 0.8, 0.5, 0.3, 0.2, 2e-6],
    "multiplicity": [1, 1, 1, 1, 1, 1_000_000],
    "signal": [1, -0.5, 0.5, 0.5, 0.25, 0],
}
pd.DataFrame(spectrum).to_csv(HERE / "eigenvalues.csv", index=False, lineterminator="\n")
