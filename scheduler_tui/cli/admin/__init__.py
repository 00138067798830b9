"""Commands for the daemon, the store, the team, hosts, pools and rules."""
