"""Stage 2: arrays in, coefficients out."""
