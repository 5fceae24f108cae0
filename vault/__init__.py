"""The knowledge base on disk: captures, ledgers, rendering, merging, git and the tag graph."""
