"""What commands print: tables, text and progress."""
