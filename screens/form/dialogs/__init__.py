"""The dialogs that open over the form."""
