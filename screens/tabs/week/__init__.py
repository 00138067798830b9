"""The tab of the next seven days."""
