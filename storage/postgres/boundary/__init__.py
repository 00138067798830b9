"""What `team enforce` puts into the database: row-level security, and triggers beside it."""
