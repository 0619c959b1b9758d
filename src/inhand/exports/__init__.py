"""A module for each format of `inhand export`."""
