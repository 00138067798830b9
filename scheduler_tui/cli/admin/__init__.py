"""Commands for the daemon, the store and rules."""
