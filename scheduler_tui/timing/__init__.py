"""Times: cron, intervals, typed times, words and advice. Pure: it never reads the clock."""
