"""Sends each of httpx's requests through the proxy that Apprise would take.

httpx's own reading of the variables ignores ranges of addresses in `NO_PROXY`, and fails for every
URL at an IPv6 range, or at a SOCKS proxy that the URL would not take.
"""

from ssl import SSLContext
from urllib.request import getproxies

import httpx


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
    if not getproxies():
        return None
    # Not at the top: it is slow to load, and most machines have no proxy.
    from requests.utils import get_environ_proxies, select_proxy

    if not (address := select_proxy(str(url), get_environ_proxies(str(url)))):
        return None
    return httpx.Proxy(address if "://" in address else f"http://{address}")
