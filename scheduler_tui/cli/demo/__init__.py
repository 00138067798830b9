"""The `demo` command, and the schedules that it starts with."""
