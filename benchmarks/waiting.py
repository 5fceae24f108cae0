"""Time spent waiting for the web, against the sum of the delays, when every request takes 200 ms.

    python -m benchmarks.waiting

Each figure is for three rounds against a loopback site, so every page is on one host. Queries share no results.
"""

import time

from domain.settings import Settings
from tests.support.memory import MemoryCache, MemoryJournal
from tests.support.web import LoopbackWeb
from tools.web import Web

DELAY = 0.2
ROUNDS = 3


def ratio(queries_a_round: int) -> float:
    rounds = [[f"topic{turn}x{number}" for number in range(queries_a_round)] for turn in range(ROUNDS)]
    with LoopbackWeb(DELAY) as site:
        for query in (query for queries in rounds for query in queries):
            for number in range(6):
                site.add_page(f"{query} page {number}", f"All about {query}.")
        web = Web(["searxng"], Settings(**site.settings), MemoryCache(), MemoryJournal())
        started = time.monotonic()
        for queries in rounds:
            web.gather(queries)
        return (time.monotonic() - started) / (DELAY * site.requests.total())


if __name__ == "__main__":
    for count in (1, 2, 3, 5):
        print(f"queries a round: {count}; waiting against the sum of the delays: {ratio(count):.2f}")
