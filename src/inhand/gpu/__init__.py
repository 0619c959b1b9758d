"""The locator on an NVIDIA GPU, through torch."""
