"""What keeps a loop going: the daemon, its service, `tick` and maintenance."""
