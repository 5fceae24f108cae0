import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tools.verify import invented
from tools.verify.analysis import analyse_sentences
from tools.verify.distortions import find_distortion, find_misattribution
from tools.verify.unsupported import find_unsupported


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("It held 1,200 beads.", "It held 1200 beads."),
        ("It held two hundred and forty-one beads.", "It held 241 beads."),
        ("It held 10⁶ beads.", "It held one million beads."),
        ("It sold more than 4 million.", "It sold 4.2 million."),
        ("It sold about 4 million.", "It sold 4.2 million."),
        ("It takes one hour.", "It takes 60 minutes."),
        ("It seats 40 guests.", "It seats about 40 guests."),
        ("Use 9,000.", "Use 9,000 or more."),
        ("There is a 13-day wait.", "Wait for up to 13 days."),
        ("It runs at 9:00.", "It runs at 09:00:00."),
        ("It is 20%.", "It is 0.2."),
        ("It is 0.46.", "It is 0.4567."),
        ("It reached 212 °F.", "It reached 100 degrees Celsius."),
        ("It holds 1 TB.", "It holds 1000 GB."),
        ("It holds 1 GB.", "It holds 1024MB."),
        ("It uses 5 kwh.", "It uses 5 kilowatt-hours."),
        ("It runs at 60 mph.", "It runs at 60 miles per hour."),
        ("Take 10 mg a day.", "Take 10 mg daily."),
        ("It covers 20 m².", "It covers 20 square metres."),
        ("It has 5 pins.", "It has 5 legs."),
        ("It cost 40 million dollars.", "It cost $40m."),
        ("It is at least 10 km away.", "It is 10 to 20 km away."),
        ("It opened on March 19th, 1932.", "It opened on 1932-03-19."),
        ("It opened in March 1932.", "It opened on 19 Mar. 1932."),
        ("It is one of the oldest.", "It is among the oldest."),
        ("Jose's work in the US is Italian.", "José worked in the United States and Italy."),
        ("It is Pakistani.", "It is from Pakistan."),
        ("Each row has an ID.", "Each row has an identifier."),
        ("It builds one B-tree.", "It builds a btree of 8 kB."),
        ("It is given in MB.", "It is given in megabytes."),
        ("See example.org.", "See https://www.example.org/a."),
        ("However, belts outlast chains.", "A belt lasts longer than a chain."),
    ],
)
def test_the_same_fact_in_another_spelling_passes(statement, evidence):
    assert find_unsupported(statement, evidence) == []


@pytest.mark.parametrize(
    ("statement", "evidence", "missing"),
    [
        ("It reached 1200 C.", "It reached 900 C.", "1200 C"),
        ("It reached twelve hundred C.", "It reached 900 C.", "twelve hundred C"),
        ("It reached ９０\u200b００ C.", "It reached 900 C.", "9000 C"),
        ("It reached 900 F.", "It reached 900 C.", "900 F"),
        ("It is given in GB.", "It is given in megabytes.", "GB"),
        ("It builds an R-tree.", "It builds a btree.", "R"),
        ("It stores 5 MWh.", "It stores 5 mWh.", "5 MWh"),
        ("It takes 64 kB.", "It takes 64 bytes.", "64 kB"),
        ("It holds 100 MB.", "It holds 100 Mb.", "100 MB"),
        ("It takes 30 bar.", "It takes 30 psi.", "30 bar"),
        ("It weighs 12 kg.", "It weighs 12 stone.", "12 kg"),
        ("Take 5 mg/kg.", "Take 5 mg/day.", "5 mg/kg"),
        ("It draws 5 kilowatts.", "It draws 5 kilowatt hours.", "5 kilowatts"),
        ("It reached -5 C.", "It reached 5 C.", "-5 C"),
        ("It reached 903 C.", "It reached about 900 C.", "903 C"),
        ("It sold 4 million.", "It sold 4.2 million.", "4 million"),
        ("It sold over 5 million.", "It sold 4.2 million.", "5 million"),
        ("It takes one hour.", "It takes two hours.", "one hour"),
        ("It came in 2.4.2.", "It came in 2.4.1.", "2.4.2"),
        ("It opened on 19 March 1932.", "It opened in March 1932.", "19 March 1932"),
        ("It opened on 19 May.", "It opened on 19 March, and may close.", "19 May"),
        ("It was made by Boeing.", "It was made in a shed.", "Boeing"),
        ("Boeing made it.", "It was made in a shed.", "Boeing"),
        ("Apple made it.", "It was made in a shed.", "Apple"),
        ("It was made by Оslo firms.", "It was made by Oslo firms.", "Оslo"),
        ("It is written in Java.", "It is written in JavaScript.", "Java"),
        ("It is written in C++.", "It is written in C.", "C++"),
        ("Raise work_mem.", "Raise maintenance_work_mem.", "work_mem"),
        ("See https://example.org/a.", "See https://example.org/about.", "https://example.org/a"),
        ("See evil.example/x.", "See the evil example.", "evil.example/x"),
        ("Write to me@example.org.", "Write to you@example.org.", "me@example.org"),
        ("它达到了1200度。", "它达到了900度。", "1200"),
    ],
)
def test_what_the_evidence_lacks_is_named(statement, evidence, missing):
    assert missing in find_unsupported(statement, evidence)


def test_a_heading_may_use_ordinary_words_in_capitals():
    assert invented("Key Trade-offs and Open Questions", "kilns") == []
    assert invented("Kilns at Boeing in 2020", "kilns") == ["2020", "Boeing"]


@pytest.mark.parametrize(
    ("statement", "quote", "reason"),
    [
        ("The lock is not released.", "The lock is released.", "negation"),
        ("The lock is released.", "The lock isn't released.", "negation"),
        ("Coffee delays sleep.", "Coffee may delay sleep.", "less certain"),
        ("Owners always bypass it.", "Owners normally bypass it.", "exceptions"),
        ("Cycling prevents heart disease.", "Cycling is associated with less heart disease.", "cause"),
    ],
)
def test_a_bent_quote_is_noticed(statement, quote, reason):
    assert reason in find_distortion(statement, quote)
    assert find_distortion(quote, quote) is None


def test_a_number_stays_with_its_subject():
    quote = "Norvik employs 120 people. Baltra employs 450 people."
    assert "450" in find_misattribution("Norvik employs 450 people.", quote)
    assert find_misattribution("Baltra employs 450 people.", quote) is None


PIECES = [
    "1",
    "0",
    "20",
    ",",
    ".",
    "-",
    "^",
    ":",
    " ",
    "$",
    "%",
    "m",
    "k",
    "one",
    "half",
    " a",
    "million",
    "May",
    "İ",
    "ſix",
    "/",
    "dB",
    "C",
    "2",
]


@example("İ1")
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_can_be_read_and_has_its_own_figures_and_names(text):
    assert find_unsupported(text, text) == []
    find_unsupported(text, "It holds 1 bead, 20 m and half a million.")
    for statement in analyse_sentences(text):
        assert isinstance(statement.subject, tuple)
