"""Finds a text in all kept output."""
