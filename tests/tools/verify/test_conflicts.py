from types import SimpleNamespace

import pytest

from domain.settings import Settings
from tools.encoders import LocalEncoders
from tools.verify import ConflictDetector

OPENED = "Harlow Bridge: The Harlow Bridge opened in 1932."
REOPENED = "Town history: The Harlow Bridge was opened to traffic in 1935."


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
    ],
)
def test_conflicts_are_found(detector, a, b):
    assert [(i, j) for i, j, _ in detector.find([a], ["Moss: Moss has no roots.", a, b])] == [(0, 2)]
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
    ],
)
def test_look_alikes_are_left_alone(detector, a, b):
    assert detector.find([a], [b]) == []
    assert detector.compare(a, b) is None


def test_the_reason_gives_both_figures(detector):
    assert detector.compare(OPENED, REOPENED) == "one says 1932, the other 1935"


@pytest.mark.parametrize(("opinion", "found"), [(True, 1), (None, 1), (False, 0)])
def test_a_judge_can_dismiss_a_candidate(encoders, opinion, found):
    detector = ConflictDetector(encoders, Settings(), SimpleNamespace(contradicts=lambda a, b: opinion))
    assert len(detector.find([OPENED], [REOPENED])) == found


def test_statements_agree_only_when_each_says_all_that_the_other_does(detector):
    old = [
        "Eddystone Lighthouse: The Eddystone Lighthouse is 49 metres tall.",
        "Lights: The Eddystone Lighthouse is 59 metres tall.",
        "Coast: The Eddystone Lighthouse is 49 metres tall. It is built of granite.",
    ]
    assert detector.agreeing(["Eddystone: The Eddystone Lighthouse stands 49 metres tall."], old) == [(0, 0)]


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
    assert [(i, j) for i, j, _ in detector.against(assertions, quotes)] == [(0, 2), (1, 0), (2, 1)]


def test_plain_conflicts_are_found_without_any_encoder(tmp_path):
    settings = Settings(entailer=str(tmp_path), embedder=str(tmp_path))
    detector = ConflictDetector(LocalEncoders(settings), settings)
    assert detector.compare("Harlow Bridge opened in 1932.", "Harlow Bridge opened in 1935.")
    assert detector.compare("Harlow Bridge is open.", "Harlow Bridge is not open.")
    assert detector.against(["The Harlow Bridge is a tunnel."], [OPENED]) == []
