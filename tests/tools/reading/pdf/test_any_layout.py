"""However words and rules lie on a page, layout raises nothing and keeps each word once."""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from tools.reading.pdf.pages import lay_out_page
from tools.reading.pdf.printed import Rule, Rules, Span, Style
from tools.reading.pdf.structure import build_content

# Few places, so that words line up in columns and rules meet.
xs, ys = st.integers(0, 7).map(lambda n: 45.0 * n), st.integers(0, 16).map(lambda n: 6.0 * n)
styles = st.builds(Style, st.booleans(), st.booleans(), st.sampled_from([0] * 8 + [1, 4]), hangs=st.booleans())
shapes = st.sampled_from(["W{}x", "w{}x", "w{}x.", "(w{}x)", "9{}9", "9{}9", "Table 1: w{}x", "w{}x and so forth"])
words = st.tuples(
    shapes, xs, st.sampled_from([8, 30, 30, 100, 250]), ys, st.sampled_from([6, 10, 10, 10, 20]),
    st.one_of(st.just(Style()), styles), st.sampled_from([0, 1, 2, 2]),
)  # fmt: skip
level = st.builds(lambda y, x, width: Rule(y + 8, x - 2, x + width - 2), ys, xs, st.sampled_from([10, 90, 360]))
upright = st.builds(lambda x, y, height: Rule(x - 2, y - 4, y + height), xs, ys, st.sampled_from([14, 110]))
pages = st.tuples(
    st.lists(words, max_size=30), st.booleans(), st.lists(level, max_size=6), st.lists(upright, max_size=5)
)


@settings(max_examples=150)
@given(st.lists(pages, min_size=1, max_size=2))
def test_no_word_is_lost_or_doubled(drawn):
    laid, names = [], []
    for number, (placed, is_in_order, across, down) in enumerate(drawn, 1):
        spans = []
        for shape, x, width, y, size, style, parted in placed:
            names.append(str(10_000 + len(names)))
            spans.append(Span(shape.format(names[-1]), x, x + width, y, size, style, parted))
        spans.sort(key=lambda span: (-span.baseline, span.left) if is_in_order else 0)
        laid.append(lay_out_page(spans, Rules(sorted(across), sorted(down)), number))
    digits = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)

    def count(texts):
        return Counter(re.findall(r"100\d\d", " ".join(texts).translate(digits)))

    assert count(line.text for page in laid for line in page) == Counter(names)
    content = build_content(laid, [], "", {})
    read = count([content.title, *(text for block in content.blocks for text in (block.text, *block.headings))])
    assert set(names) == set(read)
