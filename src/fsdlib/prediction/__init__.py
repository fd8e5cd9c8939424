"""Risks without unknown constants, and the questions that they answer."""
