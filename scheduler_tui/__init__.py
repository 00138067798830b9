"""The core of scheduler-tui. The `scheduler` command is the interface; no module here is."""

__version__ = "0.2.0"
