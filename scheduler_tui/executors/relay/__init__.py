"""The process that follows a host's remote attempts, and the folder in which a loop meets it."""
