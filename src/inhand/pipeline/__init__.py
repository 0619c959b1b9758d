"""The frame loop."""
