"""Stage 4: rates, their hypotheses, the risk predictor and checks."""
