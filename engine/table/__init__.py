"""The immutable table: its cells, what they mean, and its edits."""
