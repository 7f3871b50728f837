"""The .ldmodel and .ldproj files: their schema, and the migrations from every released version."""
