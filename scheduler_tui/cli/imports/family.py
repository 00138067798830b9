"""Declares every `import` command."""

from scheduler_tui.cli.imports import crontab, machine

__all__ = ["crontab", "machine"]
