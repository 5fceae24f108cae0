"""What a second worker adds, and what a worker holds on to. Needs Linux, for /proc.

    python -m benchmarks.workers [scaling] [memory] [waiting] [--concurrency 1]

`scaling` is a ratio of wall times, so it needs two idle cores. Exits with status 1 if a bar is missed.
"""

import argparse
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.cluster import Cluster, cluster
from tests.support.service import Process, eventually

DELAY = 0.2
RUNS_A_WORKER = 20
LEAST_SPEEDUP = 1.7
MEMORY_RUNS, WARM_UP_RUNS, MOST_GROWTH = 200, 20, 1.05
WAITING_RUNS = 1000


def reading(worker: Process, field: str) -> int:
    status = Path(f"/proc/{worker.process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def seconds_for(site: Cluster, runs: int) -> float:
    started = time.monotonic()
    site.submit(runs)
    site.settle("done")
    return time.monotonic() - started


def scaling(concurrency: int) -> bool:
    """The two workers come second and so meet the larger vault, which counts against them."""
    load, rates = os.getloadavg()[0], []
    with cluster(concurrency) as site:
        site.web.delay = DELAY
        for count in (1, 2):
            worker = site.add_worker(str(count))
            while "Done: created" not in worker.output:  # until it has loaded its encoders
                seconds_for(site, count * concurrency)
            runs = RUNS_A_WORKER * count
            rates.append(60 * runs / seconds_for(site, runs))
    print(
        f"scaling: at concurrency {concurrency}, one worker finishes {rates[0]:.1f} runs a minute and two finish "
        f"{rates[1]:.1f}: {rates[1] / rates[0]:.2f} times (bar {LEAST_SPEEDUP}). "
        f"Load on {os.cpu_count()} cores: {load:.1f} before, {os.getloadavg()[0]:.1f} after."
    )
    return rates[1] / rates[0] >= LEAST_SPEEDUP


def memory() -> bool:
    """Resident memory of one worker, sampled as it works, after it has loaded the encoders."""
    with cluster(concurrency=2) as site:
        worker = site.add_worker("only")
        seconds_for(site, WARM_UP_RUNS)
        site.submit(MEMORY_RUNS)
        samples = [(settled - WARM_UP_RUNS, reading(worker, "VmRSS") / 1024) for settled in site.progress()]
        site.settle("done")
    fifths = [median(size for done, size in samples if min(5 * done // MEMORY_RUNS, 4) == part) for part in range(5)]
    print(
        f"memory: median MB in each fifth of {MEMORY_RUNS} runs: {', '.join(f'{size:.0f}' for size in fifths)}; "
        f"the last is {fifths[-1] / fifths[0]:.3f} times the first (bar {MOST_GROWTH})."
    )
    return fifths[-1] / fifths[0] <= MOST_GROWTH


def resting_threads(*processes: Process) -> list[int]:
    """The fewest within five seconds, since a sweep or a request borrows one now and then."""
    counts = []
    for _ in range(50):
        counts.append([reading(process, "Threads") for process in processes])
        time.sleep(0.1)
    return [min(column) for column in zip(*counts, strict=True)]


def waiting() -> bool:
    """Each run really plans, and stops at the approval. The first of them is then approved."""
    with cluster(concurrency=2) as site:
        worker, threads, ids = site.add_worker("only"), [], []
        for total in (WARM_UP_RUNS, WAITING_RUNS):
            ids += site.submit(total - len(ids), approved=False)
            site.settle("waiting")
            threads.append(resting_threads(worker, site.server))
        pause = site.server.settled({"id": ids[0]})["pause"]
        site.server.http.post(f"/v1/runs/{ids[0]}/approval", json={"pause_id": pause["id"], "action": "approve"})
        eventually(lambda: site.statuses()["done"])
    few, many = threads
    print(f"waiting: threads of worker and server with {WARM_UP_RUNS} runs: {few}; with {WAITING_RUNS:,}: {many}.")
    return sum(many) - sum(few) < WAITING_RUNS / 100  # pools may grow by a few


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of scaling, memory and waiting; by default all")
    parser.add_argument("--concurrency", type=int, default=1, help="of each worker, for scaling")
    options, untimed = parser.parse_args(), {"memory": memory, "waiting": waiting}
    parts = set(options.parts or ["scaling", *untimed])
    if unknown := parts - {"scaling", *untimed}:
        parser.error(f"there is no part named {unknown.pop()}")
    met = [scaling(options.concurrency)] if "scaling" in parts else []
    with ThreadPoolExecutor() as pool:
        met += pool.map(lambda name: untimed[name](), parts & untimed.keys())
    raise SystemExit(0 if all(met) else "A bar was missed.")


if __name__ == "__main__":
    main()
