"""Schedule files and flow files: reading them, and writing the store out as one."""
