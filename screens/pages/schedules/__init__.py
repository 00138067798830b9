"""The pages of a schedule, its history, `why` and the import."""
