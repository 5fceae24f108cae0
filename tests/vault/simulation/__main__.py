"""python -m tests.vault.simulation --steps 10000

A vault that breaks a promise is kept, and the run goes on with the next. `--seed N --steps 50` repeats that one.
"""

import argparse
import gc
import resource
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from functools import lru_cache
from pathlib import Path

from tests.vault.simulation.steps import Simulation
from vault.obsidian import frontmatter

MEMORY = Path("/dev/shm")  # a killed process loses nothing there either, and no write waits for a disk


def episode(seed, steps, tally):
    """Whether one new vault kept its promises for so many steps."""
    folder = Path(tempfile.mkdtemp(prefix=f"vault-{seed}-", dir=MEMORY if MEMORY.is_dir() else None))
    simulation = Simulation(folder, seed)
    try:
        while len(simulation.trail) < steps:
            simulation.step()
    except Exception:  # noqa: BLE001 (it is printed, and fails the run)
        print(f"Seed {seed} failed in {folder} after", *simulation.trail, traceback.format_exc(), sep="\n")
        return False
    finally:
        tally.update(simulation.tally, step=len(simulation.trail))
    shutil.rmtree(folder)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first vault; each further one takes the next")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--life", type=int, default=50, help="the steps after which a new vault is started")
    options, tally, failed = parser.parse_args(), Counter(), []
    frontmatter.load = lru_cache(4096)(frontmatter.load)  # the checks read the same YAML after every step
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, 50_000_000))
    gc.freeze()
    gc.set_threshold(100_000)
    for seed, done in enumerate(range(0, options.steps, options.life), options.seed):
        print(f"{tally['step']} steps done; seed {seed}", flush=True)
        if not episode(seed, min(options.life, options.steps - done), tally):
            failed.append(seed)
    print(f"{tally.pop('step')} steps done: {dict(tally)}\nFailed seeds: {failed or 'none'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
