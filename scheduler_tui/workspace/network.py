"""What messages, pings and `http` steps share: proxies and certificates."""

import os

from scheduler_tui.errors import SchedulerError

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
NETWORK_VARIABLES = (*_PROXIES, *map(str.lower, _PROXIES), *_CERTIFICATES)


def network_variables() -> dict[str, str]:
    """Those of this process that decide how it reaches a server, fit for use in any folder."""
    found = {name: os.environ[name] for name in NETWORK_VARIABLES if os.environ.get(name)}
    for name in found.keys() & _CERTIFICATES:
        found[name] = ":".join(map(os.path.abspath, found[name].split(":")))
    return found


def trust_system_store() -> None:
    """From now on in this process, beside the public authorities that the libraries bring."""
    import truststore

    if (path := os.environ.get("SSL_CERT_FILE")) and not os.access(path, os.R_OK):
        raise SchedulerError(f"SSL_CERT_FILE names {path}, which cannot be read")
    truststore.inject_into_ssl()
