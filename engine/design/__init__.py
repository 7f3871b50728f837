"""A cohort becomes a matrix: scaling, categories, polynomials, splines."""
