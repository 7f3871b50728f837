"""Further results of an analysis. Each is a `part` of it: read with `.of(analysis)`, and worked out once."""
