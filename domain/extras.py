"""How to add an optional part to this very installation."""

import os
import shlex
import subprocess
import sys
from functools import cache
from importlib.util import find_spec


@cache
def install_command(extra: str) -> str:
    """Return a command that installs the extra's own packages, since the name `sourcebook` on PyPI is not ours."""
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    packages = []
    for needed in map(Requirement, requires("sourcebook") or ()):
        if needed.marker and needed.marker.evaluate({"extra": extra}) and needed.name != "sourcebook":
            needed.marker = None
            packages.append(str(needed))
    # An environment that uv made has no pip.
    installer = [sys.executable, "-m", "pip", "install"]
    installer = installer if find_spec("pip") else ["uv", "pip", "install", "--python", sys.executable]
    if os.name == "nt":
        return " ".join([subprocess.list2cmdline(installer), *(f'"{package}"' for package in packages)])
    return shlex.join([*installer, *packages])


def describe_missing(extra: str) -> str:
    """Return the end of a sentence such as "PDF export needs …"."""
    return f"the `{extra}` extra, which `{install_command(extra)}` installs"
