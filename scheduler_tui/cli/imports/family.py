"""Declares every `import` command."""

from scheduler_tui.cli.imports import crontab

__all__ = ["crontab"]
