"""Reads a command line with Typer, and writes `--help`."""
