"""A schedule's settings as flat fields, and their readers."""
