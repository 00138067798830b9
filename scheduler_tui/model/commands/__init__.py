"""What can be told from the text of a command."""
