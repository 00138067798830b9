"""systemd's timers and their services."""
