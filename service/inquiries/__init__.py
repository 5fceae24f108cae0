"""The items of inquiries, and what the runs that assess them leave there."""
