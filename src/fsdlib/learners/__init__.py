"""Methods for a user's own rows: scikit-learn's interface, and the choice of t from data."""
