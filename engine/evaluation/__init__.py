"""How well a model performs, and how far that can be believed."""
