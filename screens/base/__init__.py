"""What every screen is built on: the page and its parts, dialogs and the theme."""
