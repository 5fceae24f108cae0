import pytest

from tests.support.revising import cited, edits, write_page
from tests.support.vaults import text_of


@pytest.mark.slow
def test_a_wish_and_a_new_document_lead_to_a_diff_in_the_terminal(sourcebook, open_services, library, tmp_path):
    write_page(services := open_services(), library)
    assert "Nothing needs" in sourcebook("revise")[1]
    (sign := tmp_path / "Sign.md").write_text("# Sign\n\nFrom May, cars must be parked on the quay.")
    status, brief, said = sourcebook("revise", "Boathouse", "That is wrong, see this.", "--source", sign)
    run = said.split()[1]
    assert status == 3 and services.runs.get(run).sources == [str(library), str(sign)]
    ref = services.lookups.reader(run).read("Sign.md").passages[0].ref
    old = "Cars must be parked behind the chandlery."
    (draft := tmp_path / "edits.md").write_text(edits((cited(brief, old), f"Park on the quay.[^{ref}]")))
    status, shown, _ = sourcebook("draft", "submit", run, draft, "--final")
    assert status == 3 and f"\n-{old}\n+Park on the quay.\n" in shown and "What would go" in shown
    assert sourcebook("answer", run, "reject")[0] == 0 and old in text_of(services.vault, "Boathouse")
