"""The table of patients."""
