"""The subgraphs. Each has a state of its own, takes a `Brief` and gives back a `Submission`."""
