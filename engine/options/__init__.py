"""The options that the command line and Python share: each declared once, and applied to a project."""
