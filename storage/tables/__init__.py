"""Each table's SQL, for both databases."""
