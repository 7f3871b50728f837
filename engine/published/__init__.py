"""A model entered from a paper."""
