"""Importing the user's crontab: the offer, then review, pick and confirm."""
