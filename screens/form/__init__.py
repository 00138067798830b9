"""The form for new, edit and duplicate, and its preview."""
