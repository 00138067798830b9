"""`scan` and the `import` commands."""
