"""The scalar equations that predict l_q interpolants, the LASSO and linear classifiers."""
