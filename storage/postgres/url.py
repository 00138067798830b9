"""Reads a PostgreSQL URL, and keeps its password apart from everything that is shown."""

import re
from dataclasses import field
from urllib.parse import quote, unquote

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen

_FORM = "postgresql://USER@HOST:PORT/DATABASE"
_ADDRESS = re.compile(r"[a-z][\w+.-]*:/|postgres(ql)?:|.*\b(password|dbname)\s*=", re.IGNORECASE)
_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:@/]*)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^@/?\s]*)(?P<database>/[^@?\s]*)?(?:\?(?P<query>[^@\s]*))?",
    re.IGNORECASE,
)
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(:\d{0,5})?")
_SECRETS = ("password", "sslpassword")


def is_address(location: str) -> bool:
    """Also true of a mistyped URL, which must not become a file that has a password for a name."""
    return bool(_ADDRESS.match(location.strip()))


@frozen
class PostgresUrl:
    public: str
    secrets: dict[str, str] = field(repr=False)

    def with_parameters(self, **parameters: str) -> str:
        """The public form; a later parameter overrides whatever came before it."""
        added = "&".join(f"{key}={quote(value)}" for key, value in parameters.items())
        return f"{self.public}{'&' if '?' in self.public else '?'}{added}" if added else self.public


def read_url(text: str) -> PostgresUrl:
    """No message repeats the text: where it is malformed, any part may be the password."""
    parts = _URL.fullmatch(text.strip())
    if not parts or not all(_HOST.fullmatch(host) for host in parts["hosts"].split(",")):
        raise malformed()
    secrets = {"password": unquote(parts["password"])} if parts["password"] else {}
    kept = []
    for pair in filter(None, (parts["query"] or "").split("&")):
        key, equals, value = pair.partition("=")
        if not equals:
            raise malformed()
        if (name := unquote(key).lower()) in _SECRETS:
            secrets[name] = unquote(value)
        else:
            kept.append(pair)
    user = f"{parts['user']}@" if parts["user"] else ""
    query = "?" + "&".join(kept) if kept else ""
    public = f"postgresql://{user}{parts['hosts']}{parts['database'] or ''}{query}"
    return PostgresUrl(public, secrets)


def malformed() -> BadInput:
    return BadInput(
        f"is not a file or a well-formed URL; write {_FORM}, with only parameters that libpq knows."
        " In a name or a password, write @ as %40, / as %2F, & as %26 and % as %25",
        field="store",
    )
