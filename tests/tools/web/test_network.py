"""Proxies and certificate authorities. Names exist only in the stand-in resolver and the loopback proxy."""

import os
import socket
import ssl
from base64 import b64encode
from hashlib import sha1

import pytest
import trustme
from cryptography import x509

from domain.errors import InputError, OutageError
from tests.support.proxy import loopback_proxy
from tests.support.web import LoopbackWeb, Reply
from tools.web import network

PAGE = "https://kilns.test/pages/kilns"


def no_outside_names(_):
    raise socket.gaierror("Name or service not known")


@pytest.fixture(autouse=True)
def _plain_network(monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith(("_PROXY", "_CA_BUNDLE", "SSL_CERT_FILE"))]:
        monkeypatch.delenv(name)
    network._build_ssl_context.cache_clear()


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    return authority


@pytest.fixture
def trusted(authority, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))


@pytest.fixture
def secure_site(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("kilns.test", "127.0.0.1").configure_cert(context)
    with LoopbackWeb(tls=context) as web:
        web.add_page("Kilns", "Hot.")
        yield web


@pytest.fixture
def proxy(secure_site):
    with loopback_proxy(secure_site.port) as server:
        yield server


@pytest.mark.parametrize(
    ("variable", "scheme"), [("HTTPS_PROXY", "http://"), ("https_proxy", ""), ("ALL_PROXY", "socks5://")]
)
def test_a_page_is_read_through_the_proxy(open_web, proxy, trusted, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, scheme + proxy.address)
    assert open_web(resolver=no_outside_names).read([PAGE])[0].title == "Kilns"
    assert all("kilns.test" in opening for opening in proxy.asked)


def test_a_proxy_gets_its_password_and_errors_do_not(site, open_web, monkeypatch):
    site.add_page("Kilns", "Hot.")
    with loopback_proxy(site.port) as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@{proxy.address}")
        assert open_web(resolver=no_outside_names).read(["http://kilns.test/pages/kilns"])
        assert b64encode(b"me:hunter2").decode() in proxy.asked[0]
    with loopback_proxy(site.port) as proxy:
        proxy.verify_request = lambda *_: False
        monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@{proxy.address}")
        with pytest.raises(OutageError, match=f"through the proxy {proxy.address}") as outage:
            open_web(run="next", resolver=no_outside_names).read(["http://kilns.test/other"])
    assert "hunter2" not in str(outage.value)


@pytest.mark.parametrize(
    ("host", "resolver"),
    [("kilns.test", lambda _: ["127.0.0.1"]), ("wiki", no_outside_names), ("wiki.internal", no_outside_names)],
)
def test_a_private_address_is_not_passed_to_the_proxy(open_web, journal, proxy, monkeypatch, host, resolver):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    assert open_web(resolver=resolver, allow_hosts="").read([f"https://{host}/"]) == []
    assert "private address" in journal.warnings[0] and not proxy.asked


def test_loopback_and_no_proxy_hosts_are_reached_directly(site, open_web, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", ".direct.test")
    urls = [site.add_page("Kilns", "Hot."), site.add_page("Clay", "Wet.").replace("127.0.0.1", "www.direct.test")]
    assert len(open_web().read(urls)) == 2 and not proxy.asked


def test_a_proxy_of_an_unknown_kind_names_its_variable(open_web, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "gopher://proxy.test")
    with pytest.raises(InputError, match="HTTPS_PROXY is not valid"):
        open_web(resolver=no_outside_names).read([PAGE])


def test_an_unknown_authority_is_refused_with_the_cure(open_web, secure_site):
    with pytest.raises(OutageError, match=r"certificate of 127\.0\.0\.1 is not trusted.*SSL_CERT_FILE"):
        open_web().read([f"{secure_site.url}/pages/kilns"])


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["searxng", "tavily", "duckduckgo"])
def test_searches_and_pages_trust_the_systems_authorities(open_web, secure_site, tmp_path, monkeypatch, provider):
    """OpenSSL finds a Linux system's authorities in a folder, each named by a hash of its subject."""
    certificate = x509.load_pem_x509_certificate((tmp_path / "authority.pem").read_bytes())
    lowered = x509.Name([x509.NameAttribute(part.oid, part.value.lower()) for part in certificate.subject])
    name = sha1(lowered.public_bytes()[2:]).digest()[:4][::-1].hex()
    (tmp_path / "certs").mkdir()
    (tmp_path / "authority.pem").rename(tmp_path / "certs" / f"{name}.0")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "certs"))
    url = f"{secure_site.url}/pages/kilns"
    secure_site.routes["/search"] = Reply({"results": [{"url": url}]})
    secure_site.routes["/html/"] = Reply(f'<div class="result__body"><h2>Kilns</h2><a href="{url}">Hot</a></div>')
    web = open_web(provider, tavily_api_key="key", **{f"{provider}_url": secure_site.url})
    assert web.gather(["kilns"])[1][0].title == "Kilns"
