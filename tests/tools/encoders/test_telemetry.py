import os
import subprocess
import sys

from tests.support.service import ROOT

# Says what the setting was at the moment of the import, and stops there, so that a failure sends nothing.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
import tools.encoders.network
"""


def test_onnxruntimes_telemetry_is_off_before_it_is_imported():
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", WATCHER], cwd=ROOT, env=environment, text=True) == "1\n"
