"""Candidate segments of a picture, and scores spread over them."""
