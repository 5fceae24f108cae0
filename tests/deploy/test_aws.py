"""What the template and the images for AWS say."""

import json
import re
import sys
from pkgutil import resolve_name

import pytest
from typer.testing import CliRunner

from app.cli import cli
from domain.settings import Settings
from service.settings_files import variable
from tests.support.containers import output
from tests.support.service import ROOT

TEMPLATE = ROOT / "deploy/aws/template.yaml"
DOCKERFILE = (ROOT / "deploy/aws/Dockerfile").read_text(encoding="utf-8").replace("\\\n", "")


def test_the_handlers_settings_and_flags_that_they_name_exist():
    both = TEMPLATE.read_text(encoding="utf-8") + DOCKERFILE
    handlers = set(re.findall(r"app\.serverless\.[\w.]+", both))
    assert len(handlers) == 2 and all(callable(resolve_name(handler)) for handler in handlers)
    assert set(re.findall(r"SOURCEBOOK_\w+", both)) <= set(map(variable, Settings.model_fields))
    command = json.loads(re.findall(r'(?m)^CMD (\["sourcebook.*)', DOCKERFILE)[0])
    assert CliRunner().invoke(cli, [*command[1:], "--help"]).exit_code == 0


@pytest.mark.slow
def test_the_images_step_for_the_encoders_works(tmp_path):
    output(sys.executable, "-c", re.findall(r'python -c "(.*)"', DOCKERFILE)[0], cwd=tmp_path)


@pytest.mark.slow
def test_the_template_passes_cfn_lint():
    assert output("cfn-lint", "--include-checks", "I", "--regions", "us-east-1", "--template", TEMPLATE) == ""
