"""The `scheduler` command: the one place that wires a store and the app to the core."""
