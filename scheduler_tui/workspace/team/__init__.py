"""People, environments, hosts and pools."""
