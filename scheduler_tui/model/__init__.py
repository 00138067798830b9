"""Frozen values, their rules, and what the core asks of a store."""
