"""Measurements of speed and memory. Each module with a `rows()` generator is one named benchmark."""
