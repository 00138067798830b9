"""What goes between the planner and the store: a snapshot in, and rows to write out."""
