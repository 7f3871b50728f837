"""What a model means: numbers, not drawings."""
