"""A PostgreSQL server of our own, in a temporary folder, reached only through a socket there."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

# Owns each test's database, and is no superuser.
OWNER = "owner"
# The one role that needs a password.
GUARDED = "guarded"
_MEMORY = Path("/dev/shm")


def programs():
    packaged = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(packaged, key=lambda path: float(path.parts[-3]), default=None)
    found = newest or shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def what_is_missing():
    if not programs():
        return "PostgreSQL is not installed (no initdb)"
    return None if find_spec("psycopg") else "psycopg is not installed (the extra `postgres`)"


def _has_memory_to_spare():
    return os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > 4 << 30


class PostgresServer:
    """`with PostgresServer() as server: url = server.new_database()`"""

    def __init__(self, durable=False):
        # Short, because the path of a socket is limited to about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="scheduler-pg-", dir="/tmp"))
        # Each database is hundreds of files, which are made and removed far sooner in memory.
        is_in_memory = not durable and _has_memory_to_spare()
        place = _MEMORY if is_in_memory else self.folder
        self._data = Path(tempfile.mkdtemp(prefix="scheduler-pg-", dir=place)) / "data"
        self._admin = None
        self._durable = durable
        self._numbers = itertools.count(1)
        self.account = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for folder in (self.folder, self._data.parent):
                os.chown(folder, nobody.pw_uid, nobody.pw_gid)

    def __enter__(self):
        try:
            self._create()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        if (self._data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._data.parent)
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-t", "120", "-l", self.folder / "log")

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
        if self._admin:
            self._admin.close()
        self._run("pg_ctl", "stop", "--wait", "-t", "120", "-m", mode)

    def follow(self, primary):
        """Turns this server into a standby of another."""
        self.stop()
        shutil.rmtree(self._data)
        self._run("pg_basebackup", "-R", "-N", "-c", "fast", "-h", primary.folder, "-U", "postgres")
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(f"unix_socket_directories = '{self.folder}'\n")
        self.start()

    def promote(self):
        self._run("pg_ctl", "promote", "--wait", "-t", "120")

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def url(self, database, role=OWNER, password=None):
        login = quote(role) + (f":{quote(password, safe='')}" if password else "")
        return f"postgresql://{login}@/{database}?host={self.folder}"

    def as_role(self, url, role, password=None):
        """The same database for another role, which is made if need be."""
        if not self.sql("SELECT 1 FROM pg_roles WHERE rolname = %s", role):
            secret = "'" + password.replace("'", "''") + "'" if password else "NULL"
            self.sql(f'CREATE ROLE "{role}" LOGIN PASSWORD {secret}')
        return self.url(database_of(url), role, password)

    def new_database(self, options=""):
        name = f"store{next(self._numbers)}"
        # The quicker way for small databases, and until version 15 the only one.
        strategy = "STRATEGY FILE_COPY" if self._kept().info.server_version >= 150000 else ""
        self._kept().execute(f"CREATE DATABASE {name} OWNER {OWNER} {options} {strategy}")
        return self.url(name)

    def drop_database(self, url):
        # FORCE alone would sleep for a tenth of a second whenever a session is still ending.
        end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
        for _ in range(50):
            if not self._kept().execute(end, [database_of(url)]).rowcount:
                break
            time.sleep(0.002)
        self._kept().execute(f"DROP DATABASE {database_of(url)} WITH (FORCE)")

    def sql(self, statement, *parameters, url=None):
        """As the superuser, unless a URL is given."""
        import psycopg

        with psycopg.connect(url or self.url("postgres", "postgres"), autocommit=True) as link:
            cursor = link.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def _kept(self):
        """The superuser's connection for making and dropping databases."""
        import psycopg

        if self._admin is None or self._admin.closed:
            self._admin = psycopg.connect(self.url("postgres", "postgres"), autocommit=True)
        return self._admin

    def _create(self):
        self._run(
            "initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale"
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\n")
            settings.write(f"shared_buffers = 32MB\nfsync = {'on' if self._durable else 'off'}\n")
        (self._data / "pg_hba.conf").write_text(
            f"local all {GUARDED} scram-sha-256\nlocal all all trust\nlocal replication all trust\n"
        )
        self.start()
        self.sql(f"CREATE ROLE {OWNER} LOGIN")

    def _run(self, program, *arguments):
        done = subprocess.run(
            [programs() / program, "-D", self._data, *arguments],
            cwd=self.folder,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            **self.account,
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")


def database_of(url):
    return url.partition("@/")[2].partition("?")[0]
