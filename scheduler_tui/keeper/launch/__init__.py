"""Starting a job: its files, its process and, if it needs one, its launcher."""
