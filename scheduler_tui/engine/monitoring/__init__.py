"""Follows the jobs that have been started, until their ends are recorded."""
