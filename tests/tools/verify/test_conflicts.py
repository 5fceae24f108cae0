from types import SimpleNamespace

import pytest

from domain.settings import Settings
from tools.encoders import LocalEncoders
from tools.verify import ConflictDetector
from tools.verify.analysis import Sentence, analyse_sentences

OPENED = "Harlow Bridge: The Harlow Bridge opened in 1932."
REOPENED = "Town history: The Harlow Bridge was opened to traffic in 1935."


def quoted(text):
    """From "Title › Heading: quote", each title a source of its own."""
    label, _, quote = text.partition(": ")
    title, _, heading = label.partition(" › ")
    return analyse_sentences(quote, title, heading, source=label)


@pytest.fixture
def detector(encoders):
    return ConflictDetector(encoders, Settings())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (OPENED, REOPENED),
        ("Field report: The kiln reached 900 C.", "Lab notes: The kiln reached 1200 C."),
        ("Velmora Dam: It was completed in 1968.", "Survey: The Velmora Dam was completed in 1971."),
        ("Ines Varga: Ines Varga was born on 3 May 1950.", "Winners: Varga was born on 3 June 1950."),
        ("Guide: The Ridge Trail is 10 miles long.", "Map: The Ridge Trail is 10 km long."),
        ("Pumps: Heat pumps work below freezing.", "Winter: Heat pumps do not work below freezing."),
        ("Town: Corvin Library was designed by Marta Lind.", "Art: Corvin Library was designed by Owen Price."),
        ("Leaflet: Zentrol is safe for children.", "Trial: We disproved the claim that Zentrol is safe for children."),
        ("Lore: Moss grows on north walls.", "Survey: It is a myth that moss grows on north walls."),
        ("Metals: Lead is denser than iron.", "Table: Iron is denser than lead."),
    ],
)
def test_conflicts_are_found(detector, a, b):
    [clash] = detector.find(quoted(a), [*quoted("Moss: Moss has no roots."), *quoted(a), *quoted(b)])
    assert [clash.new, clash.old] == quoted(a) + quoted(b)
    assert detector.compare(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Guide: The Ridge Trail is 10 miles long.", "Map: The Ridge Trail is 16 km long."),
        ("Town: Brindle has about 4,000 inhabitants.", "Census: Brindle has 4,120 inhabitants."),
        ("Town: In 2010 Brindle had 4,200 inhabitants.", "Census: In 2020 Brindle had 5,100 inhabitants."),
        ("Shop: The Zephyr X2 weighs 2 kg.", "Review: The Zephyr X3 weighs 3 kg."),
        ("Tea: Green tea should be steeped for 2 minutes.", "Brewing: Black tea should be steeped for 5 minutes."),
        ("Locks › lock_timeout: The default is 5 seconds.", "Locks › idle_timeout: The default is 9 seconds."),
        ("Heat (film): Heat was released in 1995.", "Heat (album): Heat was released in 2004."),
        ("North Airport: The airport has 2 runways.", "South Airport: The airport has 3 runways."),
        ("Log: In firing 94 the kiln was hot for 9 hours.", "Log: In firing 15 the kiln was hot for 9 hours."),
        ("2015 Otters season: The Otters won 12 games.", "2016 Otters season: The Otters won 9 games."),
        ("Metals: Lead is denser than iron.", "Table: Iron is lighter than lead."),
        ("Disks: The archive holds 1 TB.", "Sizes: The archive holds 1000 GB."),
        ("Anvil Choir: The band formed in 1965.", "Low Tide: The band released its first album in 2014."),
    ],
)
def test_look_alikes_are_left_alone(detector, a, b):
    assert detector.find(quoted(a), quoted(b)) == []
    assert detector.compare(a, b) is None


def test_the_reason_gives_both_figures(detector):
    assert detector.compare(OPENED, REOPENED) == "one says 1932, the other 1935"


def test_what_stands_before_a_colon_is_part_of_the_statement(detector):
    limits = [f"The limit is {size} MB: larger files are refused." for size in (10, 20)]
    assert detector.compare(*limits) == "one says 10 MB, the other 20 MB"


@pytest.mark.parametrize(("opinion", "found"), [(True, 1), (None, 1), (False, 0)])
def test_a_judge_can_dismiss_a_candidate(encoders, opinion, found):
    detector = ConflictDetector(encoders, Settings(), SimpleNamespace(contradicts=lambda a, b: opinion))
    assert len(detector.find(quoted(OPENED), quoted(REOPENED))) == found


def test_a_judge_is_asked_only_a_few_times(encoders):
    asked = []
    detector = ConflictDetector(encoders, Settings(), SimpleNamespace(contradicts=lambda a, b: asked.append(a)))
    years = [Sentence(f"Harlow Bridge opened in {year}.", source=str(year)) for year in range(1930, 1935)]
    assert (len(detector.find(years, [])), len(asked)) == (10, 4)


@pytest.mark.parametrize(
    ("source", "agrees"),
    [
        ("Our trial confirmed that Zentrol is safe for children.", True),
        ("Our trial disproved the claim that Zentrol is safe for children.", False),
        ("The maker claims that Zentrol is safe for children.", False),
        ("Nobody knows whether Zentrol is safe for children.", False),
        ("Mavrol is safe for children.", False),
    ],
)
def test_to_contain_a_sentence_is_not_to_state_it(detector, source, agrees):
    assert detector.states(Sentence(source), Sentence("Zentrol is safe for children.")) == agrees


def test_the_same_words_about_another_thing_are_another_statement(detector):
    ours, theirs = (Sentence("It opened in 1932.", title) for title in ("Harlow Bridge", "Corvin Library"))
    assert (detector.states(ours, ours), detector.states(theirs, ours)) == (True, False)


def test_false_beliefs_meet_their_quotes_and_true_ones_pass(detector):
    quotes = [
        "Bread: Sourdough rises without any commercial yeast.",
        "Tolls: The toll is paid at the north gate. Buses are exempt from the toll.",
        OPENED,
    ]
    assertions = [
        "The Harlow Bridge opened in 1950, so we missed the anniversary.",
        "I read that sourdough needs commercial yeast to rise.",
        "Every vehicle pays the toll, buses included.",
        "The toll is paid at a gate.",
        "Our oven is too small for two loaves.",
    ]
    found = [sentence for quote in quotes for sentence in quoted(quote)]
    pairs = [(assertions.index(c.old.text), found.index(c.new)) for c in detector.against(assertions, found)]
    assert pairs == [(0, 3), (1, 0), (2, 2)]


def test_plain_conflicts_are_found_without_any_encoder(tmp_path):
    settings = Settings(entailer=str(tmp_path), embedder=str(tmp_path))
    detector = ConflictDetector(LocalEncoders(settings), settings)
    assert detector.compare("Harlow Bridge opened in 1932.", "Harlow Bridge opened in 1935.")
    assert detector.compare("Harlow Bridge is open.", "Harlow Bridge is not open.")
    assert detector.against(["The Harlow Bridge is a tunnel."], quoted(OPENED)) == []
