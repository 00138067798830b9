"""Listings, `why`, forecasts and metrics. Nothing here writes."""
