"""What a person can do with flows: read, check, deploy, test and remove them."""
