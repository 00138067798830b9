"""The values behind health, metrics and forecasts."""
