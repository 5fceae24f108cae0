"""Watching the sources of the wiki: files that change, go missing or arrive."""
