"""Planning and taking reading notes on one document."""
