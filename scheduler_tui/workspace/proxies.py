"""Sends each of httpx's requests through the proxy that Apprise's library, requests, chooses.

httpx's own reading of the variables ignores an IPv4 range in `NO_PROXY`. It fails for every URL at
an IPv6 range, or at a SOCKS proxy that the URL would not take.
"""

import re
from ssl import SSLContext
from urllib.request import proxy_bypass

import httpx
from requests.utils import get_environ_proxies, select_proxy

from scheduler_tui.errors import SchedulerError


class ProxyChooser(httpx.BaseTransport):
    def __init__(self, certificates: SSLContext) -> None:
        self._certificates = certificates
        self._opened: list[httpx.HTTPTransport] = []

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = _proxy_for(request.url)
        self._opened.append(way := httpx.HTTPTransport(self._certificates, proxy=proxy))
        try:
            return way.handle_request(request)
        except httpx.TransportError as error:
            if proxy:
                # Or its failure would read as the server's.
                error.args = (f"{error}, through the proxy {proxy.url.netloc.decode()}",)
            raise

    def close(self) -> None:
        for way in self._opened:
            way.close()


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    address = select_proxy(str(url), get_environ_proxies(str(url)))
    # requests overlooks an IPv4 address that `NO_PROXY` gives with a port.
    if not address or proxy_bypass(url.netloc.decode()):
        return None
    scheme, _, rest = address.rpartition("://")
    # Part of the password would be taken for the host, and so be shown.
    if re.search(r"[/?#].*@", rest):
        raise SchedulerError("the proxy's address is not valid; percent-encode its password")
    return httpx.Proxy(f"{scheme or 'http'}://{rest}")
