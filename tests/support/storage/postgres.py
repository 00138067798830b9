"""A PostgreSQL server of our own, in a temporary folder, reached only through a socket there."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

# Owns each test's database, and is no superuser.
OWNER = "owner"
# The one role that needs a password.
GUARDED = "guarded"


def programs():
    packaged = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(packaged, key=lambda path: float(path.parts[-3]), default=None)
    found = newest or shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def what_is_missing():
    if not programs():
        return "PostgreSQL is not installed (no initdb)"
    return None if find_spec("psycopg") else "psycopg is not installed (the extra `postgres`)"


class PostgresServer:
    """`with PostgresServer() as server: url = server.new_database()`"""

    def __init__(self, durable=False):
        # Short, because the path of a socket is limited to about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="scheduler-pg-", dir="/tmp"))
        self._data = self.folder / "data"
        self._durable = durable
        self._numbers = itertools.count(1)
        self.account = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)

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
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-t", "120", "-l", self.folder / "log")

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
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
        self.sql(f"CREATE DATABASE {name} OWNER {OWNER} {options}")
        return self.url(name)

    def drop_database(self, url):
        self.sql(f"DROP DATABASE {database_of(url)} WITH (FORCE)")

    def sql(self, statement, *parameters, url=None):
        """As the superuser, unless a URL is given."""
        import psycopg

        with psycopg.connect(url or self.url("postgres", "postgres"), autocommit=True) as link:
            cursor = link.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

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
