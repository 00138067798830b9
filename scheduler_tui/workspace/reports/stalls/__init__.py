"""Whether anything that is due is not starting, why, and what to do about it."""
