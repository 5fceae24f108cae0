"""The two implementations of `Analyst`: one on encoders alone, one on a language model."""
