"""Taking jobs over from Debian's own cron, and handing them back."""

MINUTES = "/home/ops/minutes"


def minutes_after(machine, count):
    """Each minute in which the job ran, with the name of its schedule if it had one."""
    machine.until(f"[ $(wc -l < {MINUTES}) -ge {count} ]")
    return [line.split() for line in machine.run(f"cat {MINUTES}").out.splitlines()]


def test_no_minute_is_doubled_or_dropped_by_a_take_over_or_a_hand_back(machine):
    machine.run("scheduler daemon --detach", "ops")
    line = r"* * * * * echo $(( $(date +\%s) / 60 )) $SCHEDULER_NAME >> minutes"
    machine.run(f"touch {MINUTES}; echo '{line}' | crontab -", "ops")
    minutes_after(machine, 1)
    machine.run("scheduler import crontab --take-over", "ops")
    machine.until(f"grep -q ' ' {MINUTES}")
    machine.run("scheduler export --hand-back", "ops")
    ran = minutes_after(machine, len(minutes_after(machine, 0)) + 1)
    numbers = [int(each[0]) for each in ran]
    assert numbers == list(range(numbers[0], numbers[0] + len(ran)))
    is_ours = [len(each) > 1 for each in ran]
    assert (is_ours[0], any(is_ours), is_ours[-1]) == (False, True, False)
