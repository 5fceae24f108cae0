"""How this machine reaches the web: its proxies and its certificate authorities."""

import os
import ssl
from functools import cache
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import truststore

from domain.addresses import is_loopback
from domain.errors import InputError

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")


def find_proxy(url: httpx.URL) -> httpx.URL | None:
    """Return the proxy for the URL from the environment or the system's settings, or None. Loopback needs none."""
    proxies = getproxies()
    name = url.scheme if url.scheme in proxies else "all"
    if name not in proxies or is_loopback(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    try:
        proxy = httpx.URL(proxies[name] if "://" in proxies[name] else f"http://{proxies[name]}")
    except httpx.InvalidURL:
        proxy = httpx.URL()
    if proxy.scheme not in _PROXY_SCHEMES or not proxy.host:
        raise InputError(f"{name.upper()}_PROXY is not valid. Write it as http://host:port or socks5://host:port.")
    return proxy


def ssl_context() -> ssl.SSLContext:
    """Return a TLS context that trusts the system's authorities, and those in SSL_CERT_FILE or else Mozilla's."""
    return _build_ssl_context(os.environ.get("SSL_CERT_FILE") or certifi.where())


@cache
def _build_ssl_context(bundle: str) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(bundle)
    except OSError as error:
        raise InputError(f"Cannot read certificates from {bundle} ({error.strerror}). Mend SSL_CERT_FILE.") from None
    return context
