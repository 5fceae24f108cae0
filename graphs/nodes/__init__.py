"""The nodes of the research graph, by stage. Each takes the state and the workbench, and returns what changed."""
