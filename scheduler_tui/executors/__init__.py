"""Running jobs elsewhere: over ssh, in Slurm or in Kubernetes.

A loop leaves each such job in the relay's folder. The relay, a process of its own, hands it to an
*executor*, which drives the user's own `ssh`, `sbatch` or `kubectl`. The far side keeps the record
of the job, so the relay may die at any moment and its successor takes up where it left off.
"""
