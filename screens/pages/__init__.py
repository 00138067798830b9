"""The pages that open over the tabs, and the tab of the next seven days."""
