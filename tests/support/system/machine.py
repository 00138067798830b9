"""A machine's files, in the folder that `SCHEDULER_ROOT` names for each test."""

import os
from pathlib import Path

from scheduler_tui.importers.place import unix_user

ME = unix_user()
SPOOL = "/var/spool/cron/crontabs"
AT_SPOOL = "/var/spool/cron/atjobs"
_AT_SCRIPT = """\
#!/bin/sh
# atrun uid={uid} gid={uid}
# mail {user} 0
umask {umask}
PATH=/usr/bin:/bin; export PATH
GREETING=two\\ words"
"and\\ \\$more; export GREETING
cd {folder} || {{
\t echo 'Execution directory inaccessible' >&2
\t exit 1
}}
{command}

"""


class Files:
    def __init__(self) -> None:
        self.root = Path(os.environ["SCHEDULER_ROOT"])
        self.put("/etc/timezone", "UTC\n")
        users = {"root": 0, "ops": 4242, ME: os.geteuid()}
        self.put("/etc/passwd", "".join(f"{n}:x:{u}:{u}::/:/bin/false\n" for n, u in users.items()))
        for program in ("sh", "true", "run-parts"):
            self.program(f"/bin/{program}")

    def __getitem__(self, name: str) -> Path:
        return self.root / name.lstrip("/")

    def put(self, name: str, text: str = "", mode: int = 0o644) -> Path:
        self[name].parent.mkdir(parents=True, exist_ok=True)
        self[name].write_bytes(text.encode())
        self[name].chmod(mode)
        return self[name]

    def program(self, name: str, text: str = "") -> Path:
        return self.put(name, f"#!/bin/sh\n{text}\n", 0o755)

    def at_job(self, number: int, at, command: str, folder="/", umask="22") -> Path:
        facts = {"uid": os.geteuid(), "user": ME, "umask": umask, "folder": folder}
        name = f"{AT_SPOOL}/a{number:05x}{int(at.timestamp()) // 60:08x}"
        return self.put(name, _AT_SCRIPT.format(command=command, **facts), 0o700)

    def timer(self, name: str, settings: str, command="/bin/true", enabled=True) -> None:
        folder = "/etc/systemd/system"
        self.put(f"{folder}/{name}.service", f"[Service]\nType=oneshot\nExecStart={command}\n")
        self.put(
            f"{folder}/{name}.timer", f"[Timer]\n{settings}\n[Install]\nWantedBy=timers.target\n"
        )
        if enabled:
            (wants := self[f"{folder}/timers.target.wants"]).mkdir(exist_ok=True)
            (wants / f"{name}.timer").symlink_to(f"{folder}/{name}.timer")

    def with_one_of_each(self, at) -> "Files":
        self.put("/etc/cron.d/backup", f"# Backup\n30 2 * * * {ME} /bin/true backup\n")
        self.put("/etc/cron.d/old.bak", f"0 4 * * * {ME} /opt/gone/report\n")
        self.put(f"{SPOOL}/{ME}", "# Poll\n*/10 * * * * true poll\n#0 9 * * 1 true idle\n", 0o600)
        self.put("/etc/anacrontab", "1 5 cron.daily run-parts /etc/cron.daily\n")
        self.put("/var/spool/anacron/cron.daily", "20270301\n")
        self.program("/etc/cron.daily/logrotate")
        self.timer("trim", "OnCalendar=Wed 05:00")
        self.at_job(7, at, "true later")
        return self
