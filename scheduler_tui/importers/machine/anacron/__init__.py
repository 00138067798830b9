"""Anacron's jobs."""
