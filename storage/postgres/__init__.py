"""PostgreSQL: its connection, login and grants."""
