"""The pages and plots of `fsd analyze` and `fsd predict`."""
