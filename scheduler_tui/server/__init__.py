"""The HTTP server of `scheduler serve`. It writes to the store as a command would."""
