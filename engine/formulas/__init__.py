"""The formula language, and the derived columns and inclusion rules written in it. Nothing is run as code."""
