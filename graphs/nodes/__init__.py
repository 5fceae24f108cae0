"""The parent graph's nodes. Each takes the state and the run's context, and returns the fields that change."""
