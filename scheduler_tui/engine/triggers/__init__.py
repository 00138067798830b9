"""Brings news of successes and of files to the schedules that wait for them."""
