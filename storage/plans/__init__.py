"""Reads what the planner needs, and writes what it decides."""
