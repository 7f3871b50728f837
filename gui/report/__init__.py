"""The report: one content, written as Word or as PDF."""
