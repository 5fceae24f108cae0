import lxml.html
import pytest
from fastapi.testclient import TestClient

from app.api.server import create_app


class Visitor(TestClient):
    """A browser without JavaScript. No job queue stands behind the app: tests move runs themselves."""

    def __init__(self, services):
        super().__init__(create_app(services), base_url="http://127.0.0.1", headers={"Accept": "text/html"})
        self.services, self.vault = services, services.vault

    def read(self, address, status=200):
        return self.parsed(self.get(address), status)

    def press(self, page, button, status=200, **changes):
        """Send the form of the button with this text, as it is filled in but for `changes`."""
        [pressed] = page.xpath("//button[normalize-space()=$text]", text=button)
        form = next(pressed.iterancestors("form"))
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        if pressed.get("name"):
            fields[pressed.get("name")] = pressed.get("value")
        return self.parsed(self.post(pressed.get("formaction", form.action), data=fields | changes), status)

    def parsed(self, reply, status=200):
        assert reply.status_code == status, reply.text
        return lxml.html.document_fromstring(reply.text, base_url=str(reply.url))


@pytest.fixture
def visit(open_services, library):
    return lambda **settings: Visitor(open_services(offered=[str(library)], **settings))


@pytest.fixture
def visitor(visit):
    return visit()
