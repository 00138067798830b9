"""What a person can do: check, write and record the change."""
