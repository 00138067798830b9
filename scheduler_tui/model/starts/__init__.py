"""What starts a run: due occurrences, triggers, hooks and keys."""
