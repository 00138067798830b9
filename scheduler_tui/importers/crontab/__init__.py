"""Crontabs: reading them, moving their jobs in, and writing them."""
