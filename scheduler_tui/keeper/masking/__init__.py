"""Keeping secrets out of all that the keeper writes."""
