"""How the time to show a page grows with the vault: `python -m benchmarks.page_view [SMALL LARGE]`."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from fastapi.testclient import TestClient

from app.server.application import create_app
from app.web.rendering import page_url
from benchmarks.vault_scale import build_vault
from domain.settings import Settings
from service.services import Services
from vault.pages.footnotes import footnote_label
from vault.storage.names import stem

MAX_RATIO = 2
CONSTANT = ("page", "wikilink", "quote")  # the other views look at every page, and are only reported


def _site(folder: Path, pages: int) -> tuple[TestClient, dict[str, str]]:
    settings = Settings(vault=folder / "vault", state=folder / "state", rate_limit=0)
    vault = build_vault(settings, pages)
    page = vault.page(vault.catalogue()[pages // 2].id)
    block = page.summary[0]
    return TestClient(create_app(Services(settings)), base_url="http://127.0.0.1"), {
        "page": page_url(page.id),
        "wikilink": page_url(stem(page.path)),
        "quote": f"/evidence/{page.id}?block={block.id}&cite={footnote_label(block.claims[0].evidence[0])}",
        "backlinks": f"/backlinks/{page.id}",
        "catalogue": "/wiki",
        "dashboard": "/dashboard",
    }


def _cpu_seconds(client: TestClient, address: str) -> float:
    started = time.process_time()
    client.get(address).raise_for_status()
    return time.process_time() - started


def main(small: int = 100, large: int = 10_000) -> int:
    ratios = {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sites = [_site(Path(folder, str(size)), size) for size in (small, large)]
        for view in sites[0][1]:
            turns = range(21 if view in CONSTANT else 3)  # taking turns spreads any other load over both
            rounds = [[_cpu_seconds(client, addresses[view]) for client, addresses in sites] for _ in turns]
            first, second = (1000 * median(each) for each in zip(*rounds, strict=True))
            ratios[view] = second / first
            print(
                f"{view}: {first:.0f} ms of CPU at {small} pages, {second:.0f} ms at {large}; ratio {ratios[view]:.2f}"
            )
    return int(max(ratios[view] for view in CONSTANT) > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
