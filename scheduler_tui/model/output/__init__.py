"""What jobs print: its control codes, its differences and its index."""
