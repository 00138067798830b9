"""What a person can do with runs, their output and the inbox."""
