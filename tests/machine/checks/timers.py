"""systemd's timers: a service that is kept, one that is not, and their take-over and hand-back."""

UNITS = "/etc/systemd/system"
TIMER = "[Timer]\nOnCalendar=minutely\nAccuracySec=1s\n"
INSTALL = "[Install]\nWantedBy=timers.target\n"
ARGUMENTS = r"""[Service]
Type=oneshot
Environment="ONE=1 1"
EnvironmentFile=/etc/default/words
ExecStart=/bin/sh -c 'printf "[%%s]" "$$@" >> /var/tmp/words; echo >> /var/tmp/words' \
    sh ${ONE} $TWO ${RAW} ${MIXED} x$ONE 'a\sb' \; %N
"""
WORDS = "TWO=a *\nRAW=$HOME # it's\nMIXED='a b' \"\\$\\n\" c\\ \nexport ONE=2\n"


def kept(script):
    return f"[Service]\nType=oneshot\nPrivateTmp=yes\nExecStart=/bin/sh -c '{script}'\n"


def install(machine, name, service, timer="[Timer]\nOnCalendar=2099-01-01\n"):
    machine.write(f"{UNITS}/{name}.service", service)
    machine.write(f"{UNITS}/{name}.timer", timer + INSTALL)
    machine.run(f"systemctl enable --now {name}.timer")


def test_a_job_gets_the_arguments_that_systemd_gives(machine):
    machine.run("scheduler service install --system")
    machine.write("/etc/default/words", WORDS)
    install(machine, "words", ARGUMENTS)
    assert "run-unit" not in machine.json("import timer words")[0]["command"]
    machine.run("systemctl start words.service && scheduler run words --wait")
    theirs, ours = machine.run("cat /var/tmp/words").out.splitlines()
    assert ours == theirs


def test_a_kept_service_keeps_its_sandbox_and_gives_its_journal_and_its_code(machine):
    machine.run("touch /tmp/outside")
    install(machine, "boxed", kept("ls /tmp; echo first; sleep 8; echo last; exit 7"))
    machine.run("scheduler import timer boxed")
    lines = machine.run("scheduler run boxed --wait", code=None).out.splitlines()
    assert [each for each in lines if each in ("outside", "first", "last")] == ["first", "last"]
    assert machine.json("runs boxed")[0]["exit_code"] == 7


def test_a_timeout_stops_the_unit(machine):
    install(machine, "endless", kept("touch /run/began; sleep 9999"))
    machine.run("scheduler import timer endless && scheduler edit endless --timeout 40s")
    machine.run("scheduler run endless --wait", code=None)
    assert machine.json("runs endless")[0]["state"] == "timed_out"
    machine.until("test -e /run/began && ! pgrep -x sleep -a | grep -q 9999")


def test_each_minute_runs_once_through_a_take_over_and_a_hand_back(machine):
    def two_more():
        for name, count in [(name, len(minutes(name))) for name in timers]:
            machine.until(f"[ $(wc -l < /srv/{name}) -ge {count + 2} ]")

    def minutes(name):
        return list(map(int, machine.run(f"cat /srv/{name}").out.split()))

    timers = {"persistent": TIMER + "Persistent=true\n", "plain": TIMER}
    for name, timer in timers.items():
        install(machine, name, kept(f"echo $$(($$(date +%%s) / 60)) >> /srv/{name}"), timer)
    machine.until("test -s /srv/persistent -a -s /srv/plain")
    machine.run("scheduler import timer persistent plain --take-over")
    # As a boot or an upgrade of its package would.
    machine.run("systemctl restart plain.timer && ! systemctl is-active plain.timer")
    two_more()
    machine.run("scheduler export --hand-back --all")
    two_more()
    for name in timers:
        found = minutes(name)
        assert found == list(range(found[0], found[-1] + 1))
        assert len(machine.json(f"runs {name}")) >= 2
