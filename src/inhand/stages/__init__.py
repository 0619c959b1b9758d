"""The steps from a frame to masks, states and bouts."""
