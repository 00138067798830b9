"""People, environments and hosts."""
