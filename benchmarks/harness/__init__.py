"""What every measure uses to drive the product and to report on it."""
