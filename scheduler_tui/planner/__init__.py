"""Every change to the state of a run, decided with no clock, file or database of its own."""
