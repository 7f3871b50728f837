"""The patients and variables that a model learns from or is used on."""
