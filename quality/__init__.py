"""Scores, the gate, drift, plateau and decay rules: pure functions of data."""
