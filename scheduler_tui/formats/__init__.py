"""Files and text that schedules are read from and written to."""
