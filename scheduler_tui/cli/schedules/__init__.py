"""Commands that change, list, import and export schedules and flows."""
