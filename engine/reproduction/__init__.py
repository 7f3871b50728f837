"""The analysed data with an R script that fits the final model again, so that a reviewer can check it."""
