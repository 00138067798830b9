"""The form's kinds of row."""
