"""The two services that we call on AWS: Secrets Manager and SQS."""

import logging
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from domain.errors import InputError, OutageError
from domain.extras import describe_missing
from domain.settings import Settings
from service.config import load_settings
from service.settings_files import variable

log = logging.getLogger(__name__)


def load_settings_with_secrets(**flags: object) -> Settings:
    """Load the settings, with values from AWS Secrets Manager. These stay out of child processes' environment."""
    settings = load_settings(**flags)
    if not settings.aws_secrets:
        return settings
    client, fields = _open_client("secretsmanager"), {variable(field): field for field in Settings.model_fields}
    secret: dict[str, object] = {}
    for name in settings.aws_secrets:
        for key, value in _read_secret(client, name).items():
            if key not in fields:
                raise InputError(f"{key} in the secret {name} is not a setting. Correct it or remove it.")
            secret[fields[key]] = value if value != "" else None
    try:
        return load_settings(**secret | {name: value for name, value in flags.items() if value is not None})
    except InputError as error:
        raise InputError(f"In the secrets that SOURCEBOOK_AWS_SECRETS names, {error}") from None


def _read_secret(client: Any, name: str) -> dict[str, object]:
    try:
        text = client.get_secret_value(SecretId=name).get("SecretString", "")
        return TypeAdapter(dict[str, object]).validate_json(text)
    except _import_aws_errors() as error:
        raise OutageError(f"Cannot read the secret {name}: {error}") from None
    except ValidationError:
        raise InputError(f'The secret {name} is not a JSON object. Write it like {{"TAVILY_API_KEY": "…"}}.') from None


def make_sender(queue_url: str) -> Callable[[str], None]:
    """Return a function that sends a run's id to SQS. A failed send only delays the run until the next sweep."""
    client = _open_client("sqs")

    def send(run_id: str) -> None:
        try:
            client.send_message(QueueUrl=queue_url, MessageBody=run_id)
        except _import_aws_errors() as error:
            log.warning("Left for the next sweep: %s", error, extra={"run_id": run_id})

    return send


def _open_client(service: str) -> Any:
    try:
        import boto3
        from botocore.config import Config
    except ImportError:
        raise InputError(f"Calling AWS needs {describe_missing('aws')}.") from None
    # The defaults would keep a request waiting for minutes.
    config = Config(connect_timeout=3, read_timeout=10, retries={"mode": "standard", "total_max_attempts": 2})
    try:
        return boto3.client(service, config=config)
    except _import_aws_errors() as error:
        raise InputError(f"Cannot call AWS: {error} Check AWS_DEFAULT_REGION and the credentials.") from None


def _import_aws_errors() -> tuple[type[Exception], ...]:
    from botocore.exceptions import BotoCoreError, ClientError

    return BotoCoreError, ClientError
