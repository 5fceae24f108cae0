import pytest

from domain.text import is_english, sentences, stem


@pytest.mark.parametrize(
    "parts",
    [
        ["See Op. Cit., p. 366 for more."],
        ["It runs at 5 V.", "Never exceed that."],
        ["The kiln reached 900 C.", "Cooling takes a night."],
        ["does it need a restart?", "ran it twice"],
        ["The .NET guide recommends ASP.NET.", ".NET has System.Text.Json, and Node.js has not."],
        ["Delete .DS_Store from example.Com/page?Id=3 now.", "It is litter."],
        ["A stray \ud800 stays.", "So does this."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    assert sentences(" ".join(parts)) == parts


def test_stems_join_inflections_and_part_different_words():
    assert stem("apply") == stem("applies")
    assert stem("use") == stem("used")
    assert stem("state") != stem("station")


@pytest.mark.parametrize("text", ["Los Angeles vs Las Vegas rents", "El Paso or Des Moines for a family?", "kiln"])
def test_foreign_names_do_not_make_a_note_foreign(text):
    assert is_english(text)


@pytest.mark.parametrize("text", ["Wie laut ist eine Wärmepumpe?", "¿Cuál es el precio de los pisos?", "苔の育て方"])
def test_other_languages_are_noticed(text):
    assert not is_english(text)
