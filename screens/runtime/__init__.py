"""What all screens share while the app runs: the workspace, the writer and the app's loop."""
