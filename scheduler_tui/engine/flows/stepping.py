"""Only a running version 0.1 imports this, and the error has it restart. See docs/upgrading.md."""

from scheduler_tui.errors import StoreTooNew

raise StoreTooNew("scheduler-tui has been upgraded; start it again")
