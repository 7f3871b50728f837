"""A model as a card of whole points."""
