"""Only a running 0.1 imports this, and the error restarts it. See docs/how-to/upgrading.md."""

from scheduler_tui.errors import StoreTooNew

raise StoreTooNew("scheduler-tui has been upgraded; start it again")
