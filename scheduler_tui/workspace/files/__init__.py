"""Making the store agree with files, and telling where it does not."""
