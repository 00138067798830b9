"""What a person can do with schedules: edits, pauses, history, reminders."""
