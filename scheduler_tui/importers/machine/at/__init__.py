"""The jobs that wait for atd."""
