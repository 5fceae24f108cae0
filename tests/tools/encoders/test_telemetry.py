import os
import subprocess
import sys

import pytest

from tests.support.service import ROOT

# Says what the setting was at the moment of the import, and stops there, so that a failure sends nothing.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] in ("onnxruntime", "chromadb", "rapidocr"):
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
from domain.settings import Settings
"""
USES = {
    "encoders": "from tools.encoders import load_encoders; load_encoders(Settings()).embed(['kiln'])",
    "ocr": "from tools.reading.pdf import ocr; ocr._load_engine()",
    "chroma": "from tools.wiki.chroma import Chroma; Chroma(None, Settings().vault, '', '').rebuild()",
}


@pytest.mark.parametrize("use", USES)
def test_onnxruntimes_telemetry_is_off_before_it_is_imported(use):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", WATCHER + USES[use]]
    assert subprocess.check_output(command, cwd=ROOT, env=environment, text=True) == "1\n"
