"""The geometry of a population and of a design: widths, distortions and Gram spectra."""
