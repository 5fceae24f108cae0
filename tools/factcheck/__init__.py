"""Checking the user's own document: its sentences and citations, and a verdict on each statement."""
