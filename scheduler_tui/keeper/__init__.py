"""The process that parents jobs, and the files through which a loop reads its work."""
