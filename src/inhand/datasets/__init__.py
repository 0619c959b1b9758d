"""Readers for labelled sets."""
