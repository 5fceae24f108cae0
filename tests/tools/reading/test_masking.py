"""Keys and passwords are masked in every format, and text that only speaks of them is left."""

import json
import random
import string

import pytest

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support import formats
from tools.reading import read_bytes
from tools.reading.masking import MASK, mask_document, mask_note, mask_text

RANDOM = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=128))
EXPORT = "name,url,username,password,note\nBank,https://bank.example,ann,Zebra-41-lamp,\n"


def read(name, data):
    return read_bytes(data.encode() if isinstance(data, str) else data, name, None, Settings())


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Deploys use {} for now.", "ghp_" + RANDOM[:36]),
        ("Deploys use {} for now.", "sk-ant-api03-" + RANDOM[:40]),
        ("Deploys use {} for now.", "acme_live_" + RANDOM[:32]),
        ("id {} in the console", "AKIAZ7Q2LM3VB7NC2RT5"),
        ("aws_secret_access_key = {}", RANDOM[:40]),
        ("The API key for the weather service is {}.", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
        ("curl -H 'Authorization: Bearer {}' localhost", RANDOM[:24]),
        ("port: 8443\nadmin_password: {}\nworkers: 4", "swordfish"),
        ("admin_password: {}", "supersecret"),
        ("admin_password: {}  # rotate", "my-secret-password"),
        ("Passphrase: {}", "correct horse battery staple"),
        ('{{"dbPassword": "{}", "port": 1}}', "a b'c"),
        ("export DB_PASS={}", "p@ss:w0rd!"),
        ("SECRET_KEY = '{}'", "x7#k(2m!q9@z"),
        ("<password>{}</password>", "tulip"),
        ("**Password:** {}", "Blue.Heron"),
        ("The wifi password is {}. Guests may use it.", "marmalade"),
        ("The password for the NAS in the attic is {}, so write it down.", "Otter#77x"),
        ("I changed the router password to {} yesterday.", "Otter#77x"),
        ("Log in as admin with password {} and open the panel.", "Otter77x"),
        ("Use {} as the password.", "Kestrel42!"),
        ("Login: ann / {}", "Kestrel42"),
        ("- name: DB_PASSWORD\n  value: {}", "Kestrel42"),
        ("client_secret: {}", "only-plain-words"),
        ("Seed phrase: {}", "apple river stone cloud paper tiger lemon chair brick ocean mouse table"),
        ("|Device|Password|Port|\n|--|:-:|--|\n|Router|{}|80|\n| NAS | | 81 |", "tulip"),
        ("Das Passwort lautet {}.", "Sommer2024!"),
        ("user ann, pw {}", "2024Summer"),
        ("The PIN for the card is {}.", "4821"),
        ("postgresql://app:{}@db.internal/shop", "s3cr@t"),
        ("Server=db;User Id=sa;Password={};Encrypt=true", "tulip"),
        ("https://example.org/feed?access_token={}&page=2", RANDOM[:20]),
        ("mysql -u root -p{} shop", "tulip"),
        ("curl -u ann:{} localhost", "tulip"),
        ("backup --password {} --all", "Otter77x"),
        ("CREATE USER ann WITH PASSWORD '{}';", "tulip"),
        ("Key:\n-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", f"{RANDOM[:64]}\n{RANDOM[64:]}"),
    ],
)
def test_only_the_secret_is_masked(template, secret):
    assert mask_text(template.format(secret)) == template.format(MASK)
    assert mask_text(template.format(MASK)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "git revert 3f9a1c07d2b84e6f5a0c9d8e7b6a5f4e3d2c1b0a",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "id 550e8400-e29b-41d4-a716-446655440000",
        "export OPENAI_API_KEY=<your key>; PGPASSWORD=$DB_PASSWORD psql; token: ${{ secrets.TOKEN }}",
        "api_key = 'YOUR_API_KEY'",
        "postgresql://user:password@localhost/db",
        "password_encryption = scram-sha-256",
        "The password is required. A password is stored as a hash. If the password is wrong, it fails.",
        "Password: the word that you chose at installation.",
        "The password is 12 characters long, and the token is valid for 3600 seconds.",
        'def login(password: str):\n    password = os.environ["PW"]\n    connect(password=self.password, user=user)',
        "Tie pin 13 to ground. The first pass takes 1500ms. The primary key is customer_id2.",
    ],
)
def test_hashes_placeholders_and_talk_of_passwords_stay(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("kit.csv", "Device;Port;Admin password\nRouter;8443;tulip\n"),
        ("kit.md", "| Setting | Value |\n|---|---|\n| Port | 8443 |\n| Password | tulip |"),
        ("kit.md", "Port 8443.\n\n## Passwords\n\n- Router: tulip77\n- Printer: tulip78"),
        ("kit.md", "Port 8443. The password is:\n\n    tulip77\n"),
        ("kit.md", "Port 8443. The password is tulip-77.\n\n## Why tulip-77\n\nIt is short."),
        ("kit.txt", "port: 8443\npassword: tulip\nuser: ann"),
        ("kit.html", "<h1>Kit</h1><p>Port 8443.</p><dl><dt>Password</dt><dd>tulip77</dd></dl>"),
        ("kit.html", "<h1>Kit</h1><p>Port 8443, <a href='https://ann:tulip@nas.example/'>here</a>.</p>"),
        ("kit.odt", formats.odf("<text:p>Port 8443. The password is tulip77.</text:p>")),
        ("kit.eml", formats.eml(text="Port 8443. The password is tulip77.")),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_document_keeps_its_facts_and_loses_its_passwords(name, data):
    document = read(name, data)
    assert "8443" in document.model_dump_json() and "tulip" not in document.model_dump_json()
    assert mask_document(document) is document


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("data.csv", EXPORT),
        ("data.txt", EXPORT.replace(",", "\t").encode("utf-16")),
        ("data.csv", "Saved in March\n\n" + EXPORT.replace(",", ";")),
        ("data.csv", '"Account","Login Name","Password","Web Site","Comments"\n"Bank","ann","x","bank.example",""'),
        ("data.json", json.dumps({"encrypted": False, "folders": [], "items": [{"notes": "safe: 1234"}]})),
        ("data.json", json.dumps([{"login": {"url": "bank.example", "username": "ann", "password": "x"}}])),
        ("data.txt", '<?xml version="1.0"?>\n<KeePassFile><Root/></KeePassFile>'),
        ("data.txt", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM}"),
        ("data.txt", "machine example.org login ann password tulip"),
        ("github-recovery-codes.txt", "1a2b3-4c5d6"),
        (".env", "ANYTHING=1"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_credential_file_is_refused_whatever_it_is_called(name, data):
    with pytest.raises(UnreadableError, match="passwords or keys"):
        read(name, data)


def test_an_attached_export_is_left_out_of_its_mail():
    document = read("mail.eml", formats.eml(**{"data.csv": EXPORT.encode()}))
    assert "bank.example" not in document.model_dump_json() and "data.csv was skipped" in document.omissions[0]


def test_a_note_keeps_its_addresses():
    address = f"https://example.org/doc?token={RANDOM[:20]}"
    assert mask_note(f"See {address} (password: tulip77)") == f"See {address} (password: {MASK})"
