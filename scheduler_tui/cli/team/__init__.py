"""Commands for people, environments, hosts and pools."""
