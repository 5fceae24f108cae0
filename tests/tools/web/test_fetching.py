import gzip
import time

import pytest

from domain.errors import OutageError
from tests.support.files import pdf, pdf_lines
from tests.support.web import LoopbackWeb, Reply
from tools.web.addresses import RefusedError, canonicalize_url, guard_resolver, is_public


def redirect(to):
    return Reply(status=302, headers={"Location": to})


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *(
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "fec0::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("host", ["198.18.0.7", "198.18.7", "0xc6120007", "router", "nas.local", "db.internal"])
def test_a_vpns_stand_in_address_is_admitted_only_for_a_name_on_the_internet(host):
    """Only the decision is tested: nothing connects."""
    resolver = guard_resolver(lambda _: ["198.18.0.7"], [])
    assert resolver("kilns.example.org") == ["198.18.0.7"]
    with pytest.raises(RefusedError):
        resolver(host)


def test_addresses_that_are_public():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "innocent.test"])
def test_a_private_address_gets_no_request_until_it_is_allowed(site, open_web, journal, host):
    url = site.add_page("Kilns", "Hot.").replace("127.0.0.1", host)
    assert open_web(allow_hosts="").read([url]) == []
    assert not site.requests
    assert "SOURCEBOOK_ALLOW_HOSTS" in journal.warnings[0]
    assert open_web(allow_hosts=host).read([url])[0].title == "Kilns"


def test_a_redirect_cannot_lead_to_a_private_address(site, open_web, journal):
    with LoopbackWeb() as inner:
        site.routes["/out"] = redirect(inner.add_page("Inner", "Private.").replace("127.0.0.1", "inner.test"))
        assert open_web(allow_hosts="site.test").read([f"http://site.test:{site.port}/out"]) == []
        assert not inner.requests
    assert "inner.test is a private address" in journal.warnings[0]


def test_each_connection_goes_to_the_address_that_was_just_checked(site, open_web):
    """The name exists only in the stand-in resolver, whose answer changes after robots.txt."""
    answers = [["127.0.0.1"], ["127.0.0.1", "::1"]]
    url = site.add_page("Kilns", "Hot.").replace("127.0.0.1", "shifty.test")
    assert open_web(resolver=lambda _: answers.pop(0)).read([url]) == []
    assert [(seen.path, seen.headers["host"]) for seen in site.seen] == [("/robots.txt", f"shifty.test:{site.port}")]


def test_a_page_from_another_site_bears_that_sites_address(site, open_web):
    there = site.add_page("Kilns", "Hot.").replace("127.0.0.1", "other.test")
    site.routes |= {"/away": redirect(there), "/moved": redirect("/pages/kilns")}
    assert [open_web().read([site.url + path])[0].origin for path in ("/away", "/moved")] == [
        there,
        site.url + "/moved",
    ]
    assert open_web(blocked_domains="other.test").read([site.url + "/away"]) == []


def test_robots_txt_is_fetched_once_and_obeyed_after_redirects_too(site, open_web, journal):
    site.routes["/robots.txt"] = Reply("User-agent: sourcebook\nDisallow: /pages/secret")
    site.routes["/way-in"] = redirect("/pages/secret")
    urls = [site.add_page(title, "Words.") for title in ("Secret", "One", "Two")]
    assert [page.title for page in open_web().read([*urls, site.url + "/way-in"])] == ["One", "Two"]
    assert (site.requests["/robots.txt"], site.requests["/pages/secret"]) == (1, 0)
    assert "robots.txt forbids" in journal.warnings[0]


def test_a_failing_robots_txt_allows_nothing_for_now(site, open_web):
    site.routes["/robots.txt"] = [Reply(status=503), Reply(status=404)]
    web, url = open_web(), site.add_page("Kilns", "Hot.")
    with pytest.raises(OutageError, match=r"robots\.txt answered HTTP 503"):
        web.read([url])
    assert not site.fetches
    assert web.read([url])


def trickle(_):
    return Reply(time.sleep(0.05) or b"<p>more</p>" for _ in iter(int, 1))


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (Reply(status=404), "HTTP 404"),
        (Reply(b"a" * 200_000), "over 0.1 MB"),
        (lambda _: Reply(b"a" * 1000 for _ in iter(int, 1)), "over 0.1 MB"),
        (Reply(gzip.compress(b"a" * 5_000_000), headers={"Content-Encoding": "gzip"}), "over 0.1 MB"),
        (Reply(gzip.compress(b"<p>Half of it</p>")[:-12], headers={"Content-Encoding": "gzip"}), "cut short"),
        (Reply(b"plain", headers={"Content-Encoding": "gzip"}), "damaged"),
        (redirect("/bad"), "too often"),
        (redirect("ftp://site.test/a"), "not an http"),
        (Reply("<p>Turn on scripts and cookies</p>"), "scripts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_is_skipped_with_its_reason_and_the_rest_is_read(site, open_web, journal, route, reason):
    site.routes["/bad"] = route
    pages = open_web(max_document_mb=0.1).read([site.url + "/bad", site.add_page("Kilns", "Hot.")])
    assert [page.title for page in pages] == ["Kilns"]
    assert reason in journal.warnings[0]


def test_a_page_that_never_ends_is_given_up(site, open_web):
    site.routes["/slow"] = trickle
    with pytest.raises(OutageError, match="did not answer in time"):
        open_web(web_timeout_seconds=0.3).read([site.url + "/slow"])


@pytest.mark.parametrize(
    "url", ["", "ftp://site.test/a", "http://", "http://[bad", "http://site.test:99999/", "http://xn--/"]
)
def test_a_malformed_address_is_skipped(open_web, journal, url):
    assert open_web("searxng", resolver=pytest.fail).read([url]) == []
    assert "not an http" in journal.warnings[0]


def test_compressed_pages_and_pdfs_are_read(site, open_web):
    site.routes["/packed"] = Reply(gzip.compress(b"<p>Packed.</p>"), headers={"Content-Encoding": "gzip"})
    site.routes["/paper"] = Reply(pdf(pdf_lines("The kiln was hot.")))
    pages = open_web().read([site.url + "/packed", site.url + "/paper"])
    assert [page.passage(1).text for page in pages] == ["Packed.", "The kiln was hot."]


def test_an_address_loses_only_what_does_not_choose_the_page():
    assert (
        canonicalize_url("HTTP://u:p@Site.test/a%20b?id=1&utm_source=x&q=a+b#top")
        == "http://site.test/a%20b?id=1&q=a+b"
    )


def test_a_fragment_that_names_a_page_is_kept():
    assert canonicalize_url("http://site.test/#/kilns?utm=1") == "http://site.test/#/kilns?utm=1"


@pytest.mark.parametrize("path", ["/pages/kilns", "/robots.txt"])
def test_a_site_that_says_to_slow_down_is_asked_again(site, open_web, waits, path):
    url = site.add_page("Kilns", "Hot.")
    site.routes[path] = [Reply(status=429, headers={"Retry-After": "2"}), site.routes.get(path, Reply(status=404))]
    assert open_web().read([url])[0].title == "Kilns"
    assert sum(waits) == 2


def test_a_redirects_cookie_goes_back_to_its_own_site_alone(site, open_web):
    there = site.add_page("Kilns", "Hot.").replace("127.0.0.1", "other.test")
    first = Reply(status=302, headers={"Location": "/door", "Set-Cookie": "seen=1; Path=/"})
    site.routes["/door"] = lambda seen: redirect(there) if seen.headers.get("cookie") == "seen=1" else first
    assert open_web().read([f"http://site.test:{site.port}/door"])[0].title == "Kilns"
    assert "cookie" not in site.seen[-1].headers


def test_a_password_in_an_address_is_not_repeated(site, open_web, journal):
    open_web().read([site.url.replace("//", "//me:hunter2@") + "/missing"])
    assert journal.warnings == [f"Skipped {site.url}/missing: it answered HTTP 404"]


def test_a_page_is_fetched_again_only_when_it_is_old_or_once_on_refresh(site, open_web):
    urls = [site.add_page("Kilns", "Hot."), site.url + "/missing"]
    open_web(run="first").read([*urls, urls[0] + "#top"])
    site.add_page("Kilns", "Cold.")
    assert open_web(run="second").read(urls)[0].passage(1).text == "Hot."
    assert list(site.fetches.values()) == [1, 1]
    for _ in ("started", "resumed"):
        assert open_web(run="third", refresh=True).read(urls)[0].passage(1).text == "Cold."
    assert list(site.fetches.values()) == [2, 2]
    open_web(run="fourth", web_cache_hours=0).read(urls)
    assert list(site.fetches.values()) == [3, 3]
