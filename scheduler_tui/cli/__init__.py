"""The `scheduler` command: only here are a store and the app joined to the core."""
