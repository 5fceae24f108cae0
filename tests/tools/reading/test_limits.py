"""No file takes a run down: each is read or skipped with its reason."""

import os
import re
import sys
import zipfile
from io import BytesIO

import pytest

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support import formats
from tools.reading import read_bytes
from tools.reading.isolation import Limits, run_isolated

FILES = formats.mixed_folder()
ARCHIVES = [name for name, data in FILES.items() if data.startswith(b"PK")]


def read(name, data, **settings):
    return read_bytes(data, f"/library/{name}", None, Settings(**settings))


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_other_bytes_is_skipped(name):
    with pytest.raises(UnreadableError, match=r"not (text|mail|a sound)"):
        read(name, bytes(range(256)) * 4)


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_that_is_cut_short_locked_or_swollen_is_skipped(name):
    with pytest.raises(UnreadableError, match="not a sound"):
        read(name, FILES[name][:-60])
    with pytest.raises(UnreadableError, match="password"):
        read(name, b"\xd0\xcf\x11\xe0" + bytes(600))
    with zipfile.ZipFile(swollen := BytesIO(FILES[name]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("more.xml", " " * 2_000_000)
    with pytest.raises(UnreadableError, match="over 1 MB"):
        read(name, swollen.getvalue(), max_document_mb=1)


NESTED_MAIL = b"From: a@example.org\n" + b"Content-Type: message/rfc822\n\n" * 2000


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.odt", formats.odf("", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
        ("a.epub", formats.epub(**{"META-INF/encryption.xml": '<e URI="book/one.xhtml"/>'}), "DRM"),
        ("a.epub", formats.epub("<div>" * 2000 + "Deep."), "nested too deeply"),
        ("a.odt", formats.odf("<text:span>" * 2000 + "</text:span>" * 2000), "depth"),
        ("a.ipynb", b"[" * 100_000, "nested too deeply"),
        ("a.eml", NESTED_MAIL, "nested too deeply"),
        ("a.csv", b"a,b\n" * 5000, "over 4,000 paragraphs or rows"),
        ("a.js", b"a=1;" * 5000, "minified"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_locked_nested_or_enormous_file_is_skipped(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(name, data, max_document_mb=1)


def test_a_reader_that_hangs_or_dies_costs_only_that_file():
    with pytest.raises(UnreadableError, match=r"takes over 0\.2 seconds"):
        run_isolated(Limits(0.2, 2000), re.match, "(a+)+b", "a" * 60)
    with pytest.raises(UnreadableError, match="exit status 7"):
        run_isolated(Limits(60, 2000), os._exit, 7)
    assert read("a.csv", b"Still,here").passage(1).text == "Still | here"


def test_a_cell_in_the_far_corner_costs_no_more_than_another():
    assert read("corners.xlsx", formats.xlsx({"XFD5000": "far"})).passages[-1].text == "far"


if sys.platform == "linux":  # no other system enforces the cap

    def test_a_reader_cannot_take_much_memory():
        with pytest.raises(UnreadableError, match="2,000 MB of memory"):
            run_isolated(Limits(60, 2000), bytearray, 3 * 10**9)
