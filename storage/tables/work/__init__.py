"""The tables of runs, and of all that a run is made of or waits for."""
