"""The nouns that every layer shares, with settings, errors, protocols and text basics."""
