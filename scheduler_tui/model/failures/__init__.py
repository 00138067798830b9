"""What went wrong: the telling line of a failure, and the groups that such lines make."""
