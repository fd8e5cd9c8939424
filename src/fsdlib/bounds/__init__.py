"""Statements that hold up to constants, with their hypotheses."""
