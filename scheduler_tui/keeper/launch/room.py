"""How many jobs fit under the keeper's limits on open files and on processes."""

import errno
import resource

# Each passes when other processes end.
SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)
# Its pipe, the hold on its scope, and the launcher's pipe or, after that, its output file.
_FILES_A_JOB = 3
# The keeper's own, and those that it needs for a moment as a job starts or ends.
_SPARE_FILES = 20
# A job that has started is of no use if its shell cannot start anything.
_PROCESSES_A_JOB = 4


class Room:
    def __init__(self) -> None:
        # Once the limit on open files has been raised: what it was, which is what jobs get.
        self.files_for_jobs: tuple[int, int] | None = None

    def fits_another(self, running: int) -> bool:
        """Counts ahead, because a job that took the last file would lose its output."""
        if not running:
            if self.files_for_jobs:
                resource.setrlimit(resource.RLIMIT_NOFILE, self.files_for_jobs)
                self.files_for_jobs = None
            return True
        processes, _ = resource.getrlimit(resource.RLIMIT_NPROC)
        if not _is_within(_PROCESSES_A_JOB * (running + 1), processes):
            return False
        needed = _SPARE_FILES + _FILES_A_JOB * (running + 1)
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if _is_within(needed, soft):
            return True
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
        except (OSError, ValueError):
            return False
        self.files_for_jobs = self.files_for_jobs or (soft, hard)
        return True


def _is_within(needed: int, limit: int) -> bool:
    return limit == resource.RLIM_INFINITY or needed <= limit
