"""All SQL: the store, its tables, its migrations and the two databases."""
