"""The search services. Each module's `search(query, settings)` gives ranked results or raises `ProviderError`."""
