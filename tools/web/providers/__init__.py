"""The search services. Each module's `search(query, settings)` gives results in rank order or raises `ProviderError`."""
