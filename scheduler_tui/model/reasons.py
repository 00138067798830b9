"""The words with which a run's error opens, where `why` tells its cause by them.

Stored runs hold these words, so a new wording would leave the old ones wrongly explained.
"""

NO_LOOP = "no loop"
SKIPPED_BY = "skipped by"
COULD_NOT_START = "could not start"
