import pytest

from domain.addresses import hide_credentials, strip_credentials
from domain.note import Note
from domain.obsidian import remove_comments
from domain.privacy import is_marked_private, remove_file_comments


@pytest.mark.parametrize(
    ("address", "secret", "rest"),
    [
        ("https://ada:hunter2@wiki.example/a?page=2", "hunter2", "https://wiki.example/a?page=2"),
        ("https://wiki.example/a?page=2&access_token=sesame", "sesame", "https://wiki.example/a?page=2#"),
        (
            "https://s3.example/a.pdf?X-Amz-Signature=0a1b2c&X-Amz-Credential=AKIA",
            "0a1b2c",
            "https://s3.example/a.pdf#",
        ),
        ("https://maps.example/api?key=9fK2mQ7xLp", "9fK2mQ7xLp", "https://maps.example/api#"),
        ("https://app.example/cb#access_token=sesame&type=bearer", "sesame", "https://app.example/cb#"),
        ("https://shop.example/a;jsessionid=0A1B2C?x=1", "0A1B2C", "https://shop.example/a#"),
        ("https://cloud.example/index.php/s/Xk3jP9qLm2Tz/download", "Xk3jP9", "https://cloud.example/index.php/s/#"),
        ("https://chat.example/share/6712f0aa-1c2d-4e5f-8a9b-0c1d2e3f4a5b", "6712f0aa", "https://chat.example/share/#"),
        ("https://docs.google.com/document/d/1aB3dE5fG7hI9jK-lM2nO4p/edit", "1aB3dE", "https://docs.google.com/doc"),
        ("https://gist.github.com/ada/5f2c9e1b7a3d4c6e8f0a", "5f2c9e", "https://gist.github.com/ada/#"),
        ("https://files.example/x7Kq2Zp9Lm4Tv8Bn3Rc6Wd1Yh5/report", "x7Kq2Z", "https://files.example/#"),
        ("https://a.example/go?to=https%3A%2F%2Fb.example%2F%3Ftoken%3Dsesame", "sesame", "https://a.example/go#"),
    ],
)
def test_an_address_loses_its_credentials(address, secret, rest):
    stripped = strip_credentials(address)
    assert stripped.startswith(rest) and secret not in stripped
    assert strip_credentials(stripped) == stripped
    assert hide_credentials(f"See <{address}>, or {address}.") == f"See <{stripped}>, or {stripped}."


@pytest.mark.parametrize(
    "address",
    [
        "https://en.wikipedia.org/wiki/Apollo_11_Lunar_Module_Eagle_LM5#Descent",
        "https://www.youtube.com/watch?v=dQw4w9WgXcQ",
        "https://github.com/python/cpython/blob/5f2c9e1b7a3d4c6e8f0a5f2c9e1b7a3d4c6e8f0a/README.rst",
        "https://doi.org/10.1016/S0140-6736(20)30183-5",
        "https://stats.example/table?code=US&key=population",
        "https://example.org/usr/share/documentation/index.html",
        "https://example.org/files/AnnualReport2021_FinalVersion3.pdf",
        "https://medium.com/@ada/kilns-3f9a1c2b4d5e",
        "https://api.example/v1?token=$TOKEN",
        "/home/ada/s/Xk3jP9qLm2Tz.md",
    ],
)
def test_an_ordinary_address_stays_whole(address):
    assert strip_credentials(address) == address


def test_a_manuals_example_login_stays_in_its_command():
    command = "pip install -i https://username:password@index.example/simple https://$USER:${PASS}@a.example/"
    assert hide_credentials(command) == command


def test_two_share_links_stay_two_sources():
    assert strip_credentials("https://c.example/s/Xk3jP9qLm2Tz") != strip_credentials(
        "https://c.example/s/Pq8wN4vBc7Hy"
    )


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("---\nprivate: true\n---\nA", True),
        ('---\r\nPrivate: "yes"\r\n---\r\nA', True),
        ("---\ntitle: a: [b\nprivate: true\n---\nA", True),
        ("---\ntags: [kiln, private]\n---\nA", True),
        ("---\ntags:\n- kiln\n- '#Private/health'\n---\nA", True),
        ("A line. #private", True),
        ("---\nprivate: false\ntags: [private-equity]\ntitle: private\n---\nA", False),
        ("A private matter, [a link](a.md#private) and `this #private` code.", False),
    ],
)
def test_the_marks_of_privacy(text, is_private):
    assert is_marked_private(text) == is_private


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("A %%b *c*\nd%% e", "A  e"),
        ("A %% b\n\nc %% d", "A  d"),
        ("A\n%%\nb\n\nc", "A\n"),
        ("What does %% mean in printf?", None),
        ('Run:\n\n    printf("%%");\n    printf("%%");\n\n```\n%%a%%\n```\n', None),
    ],
)
def test_comments_go_and_code_stays(text, rest):
    assert remove_comments(text) == (rest or text)


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("jot.TXT", "A.%%b\n\nc%% d", "A. d"),
        ("TODO", "Buy:\n\n  - milk %%for b%%\n\n    Then %%b%% rest.", "Buy:\n\n  - milk \n\n    Then  rest."),
        ("a.org", "A\n%%\nb\n\nc", "A\n"),
        ("a.txt", "for %%i in (*) do echo %%~ni\n\nA %%b%%", "for %%i in (*) do echo %%~ni\n\nA "),
        ("a.txt", 'printf("%d%% of 50%%"); echo ${a%%.*} ${b%%.*}; `%%c%%`', None),
        ("a.rst", "A grammar::\n\n   %%\n   a: b;\n\n   %%\n", None),
        ("a.tex", "%% a\nb\n%% c", None),
        ("a.csv", "%%a%%,b", None),
    ],
)
def test_text_files_have_comments_but_code_and_data_have_none(name, text, rest):
    assert remove_file_comments(name, text) == (rest or text)


def test_a_note_shows_neither_comments_nor_credentials_and_keeps_both():
    note = Note.parse(written := "See https://a.example/?token=sesame %%and [[Diary]], https://b.example/%%")
    assert "sesame" not in note.model_dump_json() and "Diary" not in note.model_dump_json()
    assert (note.written, note.full_urls) == (written, ["https://a.example/?token=sesame"])
