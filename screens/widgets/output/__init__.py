"""A pager for what a job prints."""
