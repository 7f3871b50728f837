"""What each part of the report says. `gui.report.parts` puts them in order."""
