"""The deterministic equivalent of X'X/n, which predicts any filter."""
