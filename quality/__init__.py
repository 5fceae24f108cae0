"""Scores, the gate, budgets, credibility and review dates: pure functions of data."""
