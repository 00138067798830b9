"""Jobs as bare pods, through the user's own kubectl. One proxy and one watch serve all of them."""

from scheduler_tui.executors.executor import Executor, Target
from scheduler_tui.executors.kubernetes.cluster import Cluster


def connect(target: Target) -> Executor:
    return Cluster(target)
