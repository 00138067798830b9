"""When work could stop for a while with the least harm."""
