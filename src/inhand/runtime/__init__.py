"""Finding and running exported networks."""
