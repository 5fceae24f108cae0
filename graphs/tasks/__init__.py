"""How each kind of request is planned and searched: a note, one document to read, or a statement to weigh.

Each task is both a `Planner` and a `Searcher`, and needs no language model. `ModelPlanner` plans a note with one.
"""
