"""Declares every `import` command."""

from scheduler_tui.cli.imports import crontab, machine, timer

__all__ = ["crontab", "machine", "timer"]
