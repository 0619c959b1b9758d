"""Training without object labels. Needs the train extra."""
