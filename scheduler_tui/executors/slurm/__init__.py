"""Jobs in a Slurm cluster, whose nodes share a folder with this machine."""

from scheduler_tui.executors.executor import Executor, Target
from scheduler_tui.executors.slurm.slurm import Slurm


def connect(target: Target) -> Executor:
    return Slurm(target)
