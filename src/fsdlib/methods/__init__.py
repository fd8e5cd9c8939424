"""Estimators as objects that serve the fit, the simulation, the prediction and YAML."""
