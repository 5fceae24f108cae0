"""What a writer can put on a page reaches every format, and the site."""

import re

import pytest

from domain.claim import Calculation
from tests.features.exports.test_formats import text_of
from tests.support.vaults import open_vault
from tests.support.written import HIRE, RULES, boathouse, paragraph, quote, says


@pytest.mark.parametrize("form", ["html", "markdown", "docx", "pdf"])
def test_a_document_has_sums_tasks_quotes_and_the_writers_own_words(tmp_path, form):
    (vault := open_vault(tmp_path)).publish(boathouse())
    text = text_of(vault, form, "Boathouse")
    for words in ("Calculated: 5 × 28 = 140", "ask for the key", "(unsourced)", "Dear Ann,", "The slipway closes at"):
        assert words in text
    assert re.search(r'☐|\[ \]|type="checkbox"', text) and not re.search(r"\^b-|\[\[|Your note|edited", text)


def test_the_public_form_keeps_what_rests_on_sources_alone(tmp_path):
    day = says("A day costs 224 crowns.", quote(HIRE, 1), calculations=[Calculation(expression="8 × 28", result="224")])
    run = boathouse()
    run.draft.sections[1].blocks += [paragraph(day), paragraph(says("Go early.", quote(RULES, 1), kind="judgement"))]
    (vault := open_vault(tmp_path)).publish(run)
    text = text_of(vault, "markdown", "Boathouse", public=True)
    assert all(words in text for words in ("## Details\n", "### The day", "Calculated: 8 × 28 = 224", "Go early."))
    assert not re.search("five hours|140|Dear Ann|A mail to send", text)
