"""The recipe, the fitted model, and what is inferred and predicted from it."""
