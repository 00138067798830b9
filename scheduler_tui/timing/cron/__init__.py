"""Cron expressions and presets."""
