import re

import pytest
from lxml import html

from domain.errors import InputError, NotFoundError
from features.exports import folder
from features.exports.page import convert_to_commonmark, export_page
from features.exports.site import publish_site
from tests.support.documents import claim, document
from tests.support.vaults import conflict, edit, open_vault, publication

KILNS = document(
    "Kilns",
    "A kiln is an insulated chamber for firing clay.",
    "Cones bend once enough heat has acted on them.",
    "This paragraph of the source is never quoted.",
    origin="/home/ada/secret-folder/Kilns.md",
)
GLAZES = document("Glazes", "Ash glaze melts at 1,250 degrees.", origin="https://pots.example/glazes?a=1&b=2")


@pytest.fixture
def vault(tmp_path):
    vault = open_vault(tmp_path)
    reworded = claim(KILNS, 2).model_copy(update={"wording": "Heat makes cones bend."})
    claims = [claim(KILNS, supports="my landlord's kiln"), reworded, claim(GLAZES)]
    mine = {"assertions": ["My kiln cost a fortune."], "gaps": ["Can I hide it from my landlord?"]}
    vault.publish(publication("Firing", KILNS, GLAZES, claims=claims, notices=["The budget ran out."], **mine))
    vault.publish(publication("Clay", document("Clay", "Clay shrinks as it dries.")))
    return vault


def everything_in(site):
    return "\n".join(file.name + file.read_text(encoding="utf-8") for file in site.iterdir())


def test_html_stands_alone_with_its_quotes_and_links(vault):
    edit(vault, "Firing", "## Findings\n", "## Findings\nMy own remark. %%A hidden comment.%%\n\n")
    name, data = export_page(vault, "Firing", "html")
    text = data.decode()
    page = html.fromstring(text)
    assert (name, page.findtext(".//h1")) == ("Firing.html", "Firing")
    assert "My own remark." in text and "A hidden comment" not in text and "secret-folder" not in text
    assert KILNS.passage(2).text in page.find_class("footnotes")[0].text_content()
    assert not page.xpath("//script | //link | //*[@src]") and "url(" not in text
    links = page.xpath("//a/@href")
    assert [link for link in links if link[0] != "#"] == [GLAZES.origin]
    assert {link[1:] for link in links if link[0] == "#"} <= set(page.xpath("//@id"))


def test_markdown_has_none_of_obsidians_additions(vault):
    name, data = export_page(vault, "Firing", "markdown")
    text = data.decode()
    assert name == "Firing.md" and text.startswith("# Firing\n\n> **Summary**\n")
    assert not re.search(r"\[\[|\[!|\^b-|secret-folder|^---", text, re.MULTILINE)
    assert set(re.findall(r"\[\^(\S+?)\](?!:)", text)) == set(re.findall(r"(?m)^\[\^(\S+)\]:", text)) != set()


def test_portable_markdown_leaves_code_and_escapes_alone():
    kept = "`[[x]] ==y==` \\[\\[z\\]\\]\n```\n[[1]] ^a\n```\n"
    assert convert_to_commonmark(f"[[A#B]] [[C|see]] ==hot== ^id\n{kept}") == f"A see **hot**\n{kept}"


def test_a_concept_page_names_no_local_folder(vault):
    text = export_page(vault, "pottery (concept)", "markdown").data.decode()
    assert "Passages from Clay" in text and "secret-folder" not in text and "landlord" not in text


def test_nothing_outside_the_vault_is_exported(vault, tmp_path):
    (tmp_path / "Outside.md").write_text("text")
    with pytest.raises(NotFoundError):
        export_page(vault, "../Outside.md", "html")


def test_text_stays_text(tmp_path):
    vault, markup = (
        open_vault(tmp_path),
        "<script>x()</script> ![](https://img.invalid/a) [x](javascript:x()) {{ 7*7 }}",
    )
    vault.publish(publication(f"苔 {markup}", document(markup, f"Moss {markup}", origin="javascript:x()")))
    report = publish_site(vault, tmp_path / "site", title=markup)
    for name in report.written:
        page = html.fromstring((tmp_path / "site" / name).read_bytes())
        assert page.text_content().count(markup) >= 3
        assert not page.xpath("//script | //img | //a[contains(@href, ':')]")


def test_the_site_has_quotes_and_working_links(vault, tmp_path):
    report = publish_site(vault, site := tmp_path / "site")
    assert len(report.pages) == 2 and len(report.written) == 4  # with the index and the shared tag
    for name in report.written:
        for link in html.fromstring((site / name).read_bytes()).xpath("//a/@href"):
            assert link[0] == "#" or link == GLAZES.origin or (site / link).is_file()
    text = everything_in(site)
    assert all(part in text for part in (KILNS.passage(1).text, KILNS.passage(2).text, "The budget ran out."))


def test_the_site_has_nothing_private(vault, tmp_path):
    (vault.root / "Diary.md").write_text("I owe the potter money.")
    diary = document("Diary", "I owe the potter money.", origin=str(vault.root / "Diary.md"))
    dispute = conflict("I believe that glaze melts at 900 degrees.", claim(GLAZES), "keep_both")
    vault.publish(publication("Debts", diary, GLAZES, conflicts=[dispute]))
    edit(vault, "Firing", "## Findings\n", "## My plans\nI will quit my job.\n\n## Findings\n")
    edit(vault, "Firing", "Ash glaze melts", "Says my cousin: ash glaze melts")

    report = publish_site(vault, tmp_path / "site")

    text = everything_in(tmp_path / "site")
    secrets = "secret-folder|never quoted|What about|landlord|fortune|Diary|I owe|I believe|My plans|quit my|cousin"
    assert not re.findall(f"{secrets}|{re.escape(str(tmp_path))}", text)
    assert len(report.pages) == 3
    # The assertion, the gap, the conflict with a belief, the added paragraph and the reworded quote.
    assert next(each.withheld for each in report.pages if "Firing" in each.page) == 5


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("type:", "publish: false\ntype:"),
        ("type:", "private: yes\ntype:"),
        ("type:", "conclusion: refuted\ntype:"),
        ("tags: [", "tags: [Private/home, "),
        ("## Findings", "#private\n\n## Findings"),
        ("type:", "private: [true\ntype:"),
    ],
)
def test_a_page_that_turns_private_leaves_the_site(vault, tmp_path, old, new):
    publish_site(vault, site := tmp_path / "site")
    edit(vault, "Firing", old, new)
    report = publish_site(vault, site)
    assert list(report.left_out) == ["wiki/syntheses/Firing.md"]
    assert "firing" not in everything_in(site).lower()


def test_a_dry_run_writes_nothing_and_foretells_the_real_one(vault, tmp_path):
    foretold = publish_site(vault, site := tmp_path / "site", dry_run=True)
    assert not site.exists()
    assert publish_site(vault, site).written == foretold.written
    assert publish_site(vault, site).unchanged == foretold.written


@pytest.mark.parametrize("published_before", [False, True])
def test_other_peoples_files_are_never_overwritten(vault, tmp_path, published_before):
    (site := tmp_path / "site").mkdir()
    (site / "CNAME").write_text("pots.example")
    if published_before:
        publish_site(vault, site)
    (site / "index.html").write_text("My home page")
    before = everything_in(site)
    with pytest.raises(InputError, match=r"index\.html was made or changed by someone else"):
        publish_site(vault, site, title="Another name")
    assert everything_in(site) == before and "pots.example" in before


def test_an_interrupted_publication_is_completed(vault, tmp_path, monkeypatch):
    publish_site(vault, site := tmp_path / "site")
    write = folder._write

    def until_the_second_page(path, data):
        if path.name.startswith("tag-"):
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_write", until_the_second_page)
        publish_site(vault, site, title="Pots")
    assert publish_site(vault, site, title="Pots").unchanged == ["index.html"]


def test_the_site_may_not_be_in_the_vault(vault):
    with pytest.raises(InputError, match="inside the vault"):
        publish_site(vault, vault.root / "site")
