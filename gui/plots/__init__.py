"""Drawings, each made by the same code for the screen, an exported figure and a report."""
