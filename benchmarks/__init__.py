"""Measures the installed product beside its peers and its floors. See docs/reference/figures.md."""
