"""The store's formats, one module each, and the upgrade through them."""
