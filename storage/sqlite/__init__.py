"""SQLite: its connection, and who can reach its file."""
