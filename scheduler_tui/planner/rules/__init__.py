"""What rules do about the events of a plan."""
