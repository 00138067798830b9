"""Brings other schedulers' jobs in, and hands them back."""
