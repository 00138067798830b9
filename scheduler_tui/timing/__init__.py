"""Times: cron, steps, typed times, words and advice. Pure: it never reads the clock."""
