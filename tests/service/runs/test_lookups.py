import pytest

from domain.errors import InputError, NotFoundError
from tools.index import folders
from tools.lookup import documents


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "manual").mkdir()
    (folder / "kilns.md").write_text("# Kilns\n\nTo flash the controller:\n\n```sh\nkf --port usb0\n```\n\nClay dries.")
    (folder / "empty.md").touch()
    return folder


@pytest.fixture
def reader(open_services, folder):
    """As each command opens one."""
    return lambda: open_services().lookups.reader(None, [str(folder)])


def test_an_introduction_comes_with_what_it_introduces(reader):
    assert [each.text for each in reader().search(["flash"]).passages] == ["To flash the controller:", "kf --port usb0"]


def test_a_skipped_file_is_named_once_and_whenever_nothing_is_found(reader):
    said = [reader().search([query]).warnings for query in ("clay", "clay", "zzqxv")]
    assert ["empty.md" in "".join(warnings) for warnings in said] == [True, False, True]


def test_reading_scans_the_folder_only_for_a_file_that_the_last_scan_did_not_see_so(reader, folder, monkeypatch):
    scans, scan = [], folders.list_files
    monkeypatch.setattr(folders, "list_files", lambda *given: scans.append(given) or scan(*given))
    assert reader().read("kilns.md").passages == reader().read("kilns.md").passages and len(scans) == 1
    (folder / "kilns.md").write_text("Glaze cracks.")
    assert reader().read("kilns.md").passages[0].text == "Glaze cracks."
    (folder / "secrets.txt").write_text("The gate's code is 1234.")
    with pytest.raises(NotFoundError):
        reader().read("secrets.txt")


def texts(reply):
    return [each.text for each in reply.passages]


def test_documents_are_listed_filtered_and_paged(reader, folder, monkeypatch):
    (folder / "old").mkdir()
    (folder / "old" / "glaze.md").write_text("---\ndate: 2019-03-04\noutdated: true\n---\n# Glazes\n\nGlaze cracks.")
    assert "old/glaze.md | Glazes | 2 words | dated 2019-03-04 | STATUS: outdated" in reader().documents().as_text()
    for match in ("GLAZES", "old/", "gl*.md", "outdated"):
        assert [each.source for each in reader().documents(match).documents] == ["old/glaze.md"]
    monkeypatch.setattr(documents, "DOCUMENTS", 1)
    first = reader().documents()
    rest = reader().documents(**first.more.arguments)
    assert (first.total, rest.documents[0].source, rest.more) == (2, "old/glaze.md", None)


def test_a_status_is_shown_by_every_tool_and_follows_the_file(reader, folder):
    (folder / "glaze.md").write_text("Glaze cracks.")
    assert reader().read("glaze.md").passages[0].status == ""
    (folder / "glaze.md").write_text("---\nsuperseded_by: slip.md\n---\nGlaze cracks.")
    assert "STATUS: superseded by slip.md" in reader().search(["glaze"]).as_text()
    assert "STATUS: superseded by slip.md" in reader().read("glaze.md").as_text()
    assert "STATUS: superseded by slip.md" in reader().outline("glaze").as_text()


def test_an_exact_search_finds_what_grep_would(reader, folder):
    (folder / "log.md").write_text("## max_heat\n\nIt is 9.\n\nOr less.\n\n## Log\n\nThe kiln’s port.\n\nPorts, kiln.")
    assert texts(reader().search(["KILN'S  po"], exact=True)) == ["The kiln’s port."]
    assert texts(reader().search(['"--port"'])) == ["kf --port usb0"]
    assert texts(reader().search(["x_hea"], exact=True)) == ["It is 9."]
    first = reader().search(["port"], limit=2, exact=True)
    assert "2 of 3 matching passages, in: log.md (2), kilns.md (1)" in first.as_text()
    assert texts(reader().search(**first.searches[0].more.arguments)) == ["Ports, kiln."]


def test_an_exact_search_looks_inside_words_only_in_the_case_that_was_typed(reader, folder):
    (folder / "login.md").write_text("Three mechanisms exist.\n\nCodes come by sms.\n\nServices use mTLS.")
    assert texts(reader().search(["SMS"], exact=True)) == ["Codes come by sms."]
    assert texts(reader().search(["TLS"], exact=True)) == ["Services use mTLS."]


@pytest.mark.parametrize("exact", [False, True])
def test_a_search_keeps_within_a_document(reader, folder, exact):
    (folder / "slip.md").write_text("Slip is wet clay.")
    assert texts(reader().search(["clay"], within="slip.md", exact=exact)) == ["Slip is wet clay."]
    with pytest.raises(NotFoundError, match=r"nearest names: slip\.md"):
        reader().search(["clay"], within="slop.md", exact=exact)


def test_passages_are_whole_until_the_reply_is_too_long_and_then_keep_the_match(reader, folder):
    filler = "The fire was stoked again. " * 60
    paragraphs = [f"{filler}Cone {n} has a limit. It is {n}00 degrees. {filler}".strip() for n in range(10)]
    (folder / "log.md").write_text("\n\n".join(paragraphs))
    assert texts(reader().search(["cone 7"], exact=True)) == [paragraphs[7]]
    found = reader().search(["has a limit"], exact=True)
    assert all(f"Cone {n} has a limit. It is {n}00 degrees." in text for n, text in enumerate(texts(found)))
    assert sum(map(len, texts(found))) < 20_000
    assert f'only part of the passage. All of it: read(source="{found.passages[0].ref}")' in found.as_text()


def test_a_passage_comes_with_its_neighbours_and_a_range_alone(reader, folder):
    (folder / "dose.md").write_text("## Dose\n\nTake two.\n\n## Meals\n\nNot with milk.\n\nOr tea.\n\nThe end.")
    ref = reader().search(["take two"], exact=True).passages[0].ref
    label = ref.partition("-")[0]
    assert texts(reader().read(ref))[:2] == ["Take two.", "Not with milk."]
    for span in (f"{label}-2..3", f"{label}-2..{label}-3", f"[^{label}-2..3]", f"[^{label}-2]..[^{label}-3]"):
        assert texts(reader().read(span)) == ["Not with milk.", "Or tea."]
    for span in (f"{label}-3..2", f"{label}-2..abcdef-3"):
        with pytest.raises(InputError, match="no range"):
            reader().read(span)
    (folder / "dose.md").write_text("Take one.")
    assert "dose.md has changed" in reader().read(ref).as_text()


@pytest.mark.parametrize(("name", "reason"), [("empty.md", "it is empty"), ("kiln.exe", "no reader")])
def test_reading_a_skipped_file_gives_the_reason(reader, folder, name, reason):
    (folder / "kiln.exe").write_text("MZ")
    with pytest.raises(NotFoundError, match=reason):
        reader().read(name)


def test_the_entry_that_defines_a_name_comes_first(reader, folder):
    prose = "\n\n".join(
        f"Raise max_heat for glaze {n}, since the default max_heat is too low for it." for n in range(8)
    )
    (folder / "advice.md").write_text(prose)
    (folder / "settings.md").write_text("## Port\n\nAny.\n\n## max_heat (integer)\n\nIt starts at 900.")
    assert texts(reader().search(["default of max_heat"]))[0] == "It starts at 900."
