"""Reads the deployment files with their own clients, and runs what they name as plain processes.

In place of a container engine, a container's folders lie under the test's, and each address is on loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

from tests.support.service import ROOT, Process, free_port

DOCKERFILE = (ROOT / "Dockerfile").read_text(encoding="utf-8")
IMAGE_SETTINGS = dict(re.findall(r"(?m)^ENV (SOURCEBOOK_\w+)=(.*)", DOCKERFILE))
IMAGE_COMMAND = json.loads(re.findall(r"(?m)^CMD (.*)", DOCKERFILE)[0])
IMAGE_HEALTHCHECK = json.loads(re.findall(r"(?m)^ +CMD (.*)", DOCKERFILE)[0])


def output(*command, **options):
    assert shutil.which(command[0]), f"{command[0]} is missing: `. .ci/deploy-tools.sh` fetches it"
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_dotenv(folder, *lines):
    """Copy the example, and run the command for secrets that it gives."""
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    (folder / ".env").write_text(example + "".join(f"{line}\n" for line in lines), encoding="utf-8")
    output("sh", "-ec", re.findall(r"for name in .*", example)[0], cwd=folder)


def compose_config(folder):
    """docker-compose.yml as Compose understands it, with every profile and the .env in this folder."""
    client = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    place = ["--file", ROOT / "docker-compose.yml", "--project-directory", folder, "--profile", "*"]
    bare = {name: os.environ[name] for name in ("PATH", "HOME")}
    return json.loads(output(*client, *place, "config", "--format", "json", env=bare))


def kubernetes_objects():
    """By kind and name."""
    objects = YAML(typ="safe").load_all(output("kubectl", "kustomize", ROOT / "deploy/kubernetes"))
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


@dataclass
class Container:
    command: list[str]
    settings: dict[str, str]
    folders: dict[str, Path]  # by the path in the container
    port: int  # inside it

    def __post_init__(self):
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"

    def local(self, text):
        """A word of a command, or a setting, as it must read outside the container."""
        mounted = rf"(?:^|(?<=,))(?:{'|'.join(self.folders)})(?=[/,]|$)"
        text = re.sub(mounted, lambda path: str(self.folders[path[0]]), text)
        text = text.replace(f"127.0.0.1:{self.port}", self.address)
        return {"0.0.0.0": "127.0.0.1", str(self.port): self.address.partition(":")[2]}.get(text, text)

    def argv(self, command):
        return [Path(sys.executable).with_name(command[0]), *map(self.local, command[1:])]

    def start(self, home, elsewhere):
        """`elsewhere` gives the loopback address for each address of another container."""
        settings = {name: self.local(value) for name, value in (IMAGE_SETTINGS | self.settings).items()}
        for name in IMAGE_SETTINGS.keys() if self.command[0] == "sourcebook" else ():
            assert settings[name].startswith(str(home)), f"{name} is on no volume"
        for folder in self.folders.values():
            folder.mkdir(exist_ok=True)
        for named, real in elsewhere.items():
            settings = {name: value.replace(named, real) for name, value in settings.items()}
        for name, value in settings.items():
            assert "://" not in value or "127.0.0.1:" in value, f"{name} names no service of this deployment"
        (workdir := home / "workdir").mkdir(exist_ok=True)  # away from .env, as in the image
        return Process(self.argv(self.command), home, settings, cwd=workdir)
