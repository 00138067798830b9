"""The pages of flows, rules, hosts and events."""
