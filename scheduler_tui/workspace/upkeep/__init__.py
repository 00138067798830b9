"""Retention, copies of a store, and sealed stores."""
