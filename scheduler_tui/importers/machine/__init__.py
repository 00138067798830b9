"""All that cron, anacron, at and systemd run on a machine: the scan, and its import."""
