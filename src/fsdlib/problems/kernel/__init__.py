"""Regression in an RKHS whose eigenfunctions are known."""
