"""The forms in which schedules and runs are read and written."""
