"""Carries flows out: their steps, their variables and their HTTP calls."""
