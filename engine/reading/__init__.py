"""Files, pasted text and data frames become tables."""
