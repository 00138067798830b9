"""The processing loop: fire, start, watch and recover."""
