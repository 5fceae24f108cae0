"""Each prompt beside its reply schema."""
