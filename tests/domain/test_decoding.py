import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.decoding import clean, decode
from domain.errors import UnreadableError

WESTERN = "The “naïve” potter’s kiln reached 900 °C – for €40.\nÜbergröße, ação.\n"
RUSSIAN = "Печь для обжига нагревается медленно, чтобы глина не треснула. Затем её оставляют остывать на ночь."
CHINESE = "苔藓生长缓慢，喜欢阴凉潮湿的环境。我们每天早上给它浇水，这样可以保持它的颜色。"
JAPANESE = "苔はゆっくり育ちます。毎朝水をあげて、日陰に置いてください。これは大切なことです。"
POLISH = "Piec należy rozgrzewać powoli, żeby glina nie pękła. Później wyłączamy go i czekamy całą noc, aż ostygnie."


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_usual_way_of_saving_reads_the_same(encoding, ending):
    assert decode(WESTERN.replace("\n", ending).encode(encoding)) == WESTERN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(RUSSIAN, "cp1251"), (CHINESE, "gbk"), (JAPANESE, "cp932"), (POLISH, "cp1250"), ("café", "cp1252")],
        *[(RUSSIAN, "utf-16-le"), ("¿Qué? 5 m³", "cp1252")],
    ],
)
def test_an_undeclared_encoding_is_detected(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Печь", "koi8-r", "KOI8-R"),
        ("苔", "iso2022_jp", "iso-2022-jp"),
        ("“kiln”", "cp1252", "iso-8859-1"),
        ("镕", "gbk", "gb2312"),
        ("żółć", "cp1250", "windows-1250"),
        (WESTERN, "utf-8-sig", "iso-8859-1"),
        (WESTERN, "cp1252", "zlib"),
        (WESTERN, "cp1252", "no such thing"),
    ],
)
def test_a_declared_charset_wins_over_a_guess_but_not_over_a_byte_order_mark(text, encoding, declared):
    assert decode(text.encode(encoding), declared) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"kiln\0 fired" + b" again" * 30, "kiln fired" + " again" * 30),
        (b"\x1b[32mgreen\x1b[0m", "green"),
        ("cafe\u0301".encode(), "café"),
        (b"", ""),
    ],
)
def test_slight_damage_is_mended(data, text):
    assert decode(data) == text


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n",
        b"%PDF-1.4 text",
        bytes(500),
        bytes(range(256)),
        b"\0\1\2\xff",
        random.Random(1).randbytes(900),
    ],
)
def test_binary_is_refused(data):
    with pytest.raises(UnreadableError, match="not text"):
        decode(data)


@given(st.text(st.characters(categories=["L", "N", "P", "Zs"])), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_unicode_encodings(text, encoding):
    assert decode(text.encode(encoding)) == clean(text)


@given(st.binary(), st.none() | st.text(max_size=8))
def test_any_bytes_give_clean_text_or_a_refusal(data, declared):
    with suppress(UnreadableError):
        text = decode(data, declared)
        assert clean(text) == text
        assert b"\0" not in text.encode()


@pytest.mark.parametrize("text", ["BMW makes cars.", "ID3 tags name a song’s album."])
def test_text_that_starts_like_a_binary_format_is_read(text):
    assert decode(text.encode()) == text
