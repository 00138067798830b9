"""A folder for each attempt on the far side, worked through a POSIX shell. ssh and Slurm use it."""
