"""The keys that change things."""
