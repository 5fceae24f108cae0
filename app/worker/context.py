"""Holds the services for the queue's jobs, whose arguments must be plain data and so cannot include them."""

from service.services import Services

_services: Services | None = None


def set_services(shared: Services) -> None:
    global _services
    _services = shared


def get_services() -> Services:
    assert _services, "the job queue is not running"
    return _services
