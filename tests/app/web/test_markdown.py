import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.text import squeeze
from tests.support.hostile import HOSTILE, assert_inert
from vault.obsidian.html import Links, to_html
from vault.obsidian.markup import code_block, escape_line

LINKS = Links(
    page=lambda target, anchor: None if target == "Private" else f"/to/{target}/{anchor}",
    tag=lambda tag: f"/tag/{tag}",
    citation=lambda label, block: f"/cite/{label}/{block}" if label != "mine" else None,
)
SIGNS = [*'[]()<>!#^*_`%=|\\&;:"~$- \n', "[[", "]]", "[^1]", "%%", "==", "https://a.b", "javascript:", "a", "1", " ^b"]
markup = st.lists(st.sampled_from([*SIGNS, "> ", "[!x]", "<pre>", "</pre>", "\n[^1]: ", "\n\n"]), max_size=25).map(
    "".join
)


def shown(markdown):
    return lxml.html.fragment_fromstring(str(to_html(markdown, LINKS)), create_parent=True)


@pytest.mark.parametrize(
    "markdown",
    [
        HOSTILE,
        "[a](JaVaScRiPt:alert(1)) [b](java&#9;script:alert(1)) [c](&#106;avascript:alert(1)) <javascript:alert(1)>",
        "[a](data:text/html,x) [b](//other.invalid/x) [c][d]\n\n[d]: vbscript:x",
        '![a](https://img.invalid/a.png) ![[b.png]] ![c](data:image/png;base64,AA) [[" onclick="x|<img src=x>]]',
        '> [!x" onclick="y] <script>a</script>\n\n```" onclick="x\nb\n```\n\n<pre><script>a</script></pre>',
        "| a |\n|--:|\n| <style>b</style> |\n\n- [x] <iframe src=x>",
    ],
)
def test_nothing_active_survives(markdown):
    assert_inert(shown(markdown))


@given(markup)
def test_any_markup_renders_and_is_inert(markdown):
    assert_inert(shown(markdown))


@given(st.lists(st.sampled_from(SIGNS), max_size=12).map("".join).map(squeeze))
def test_text_that_the_vault_escaped_comes_out_as_it_went_in(text):
    page = shown(f"- {escape_line(text)} ^b-1")
    assert page.text_content().strip() == text
    assert not page.xpath(".//a | .//em | .//mark | .//code")


def test_links_lead_where_the_caller_says():
    page = shown(
        "[[Kilns#Cones|cones]] [[Private]] [x](My%20note.md#Top) [[#^b-1]] #clay #2026 https://a.invalid/b_c_d."
    )
    assert [(link.text, link.get("href")) for link in page.iter("a")] == [
        ("cones", "/to/Kilns/Cones"),
        ("Private", None),
        ("x", "/to/My note/Top"),
        ("^b-1", "#block-b-1"),
        ("#clay", "/tag/clay"),
        ("https://a.invalid/b_c_d", "https://a.invalid/b_c_d"),
    ]


def test_each_statement_knows_its_citation_and_block():
    page = shown(
        "One.[^a][^b] *plausible* Two.[^mine] ^b-1\n\n"
        "| x |\n|---|\n| Three[^a] |\n\n^b-2\n\n[^a]: A\n[^b]: B\n[^mine]: C"
    )
    statements = [(each.text.strip(), each.xpath(".//a/@href")) for each in page.find_class("statement")]
    assert statements == [
        ("One.", ["/cite/a/b-1", "/cite/b/b-1"]),
        ("Two.", ["#fn3"]),
        ("Three", ["/cite/a/b-2"]),
    ]
    assert "^b" not in page.text_content()


def test_callouts_highlights_comments_and_properties():
    page = shown("---\nsecret: 1\n---\n> [!tip]- Mind *this*\n> ==Hot== %%private\n\nstill%% `100%%`")
    assert page.find_class("callout-title")[0].text_content() == "Mind this"
    assert page.xpath(".//mark/text()") == ["Hot"]
    assert squeeze(page.text_content()) == "Mind this Hot 100%%"


def test_code_that_looks_like_links_stays_code():
    code = "a = b[[1]] <i> %% c\n  d[^2]"
    assert shown(code_block(code)).xpath(".//pre/code/text()") == [code]


def test_a_task_box_is_no_part_of_the_statement_that_can_be_clicked():
    item = shown("- [ ] Patch the host.[^s1]\n\n[^s1]: A guide").find_class("task-list-item")[0]
    assert [child.tag for child in item] == ["input", "span"]
    assert "Patch the host." in item.find_class("statement")[0].text_content()
