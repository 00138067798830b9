"""The pages that open over the tabs."""
