"""The plots of experiments, carried inside an exported file."""

import base64
from io import BytesIO

from vault.obsidian.html import Links
from vault.storage.disk import read_bytes
from vault.store import Vault

DATA = "data:image/png;base64,"


def inline_plots(vault: Vault) -> Links:
    """Return links that embed each plot as a data URL. A plot that is missing or damaged is only named."""

    def plot(path: str) -> str | None:
        data = None if (vault.root / path).is_symlink() else read_bytes(vault.root / path)
        return DATA + base64.b64encode(data).decode() if data and _is_sound(data) else None

    return Links(plot=plot)


def _is_sound(data: bytes) -> bool:
    from PIL import Image

    try:
        Image.open(BytesIO(data), formats=["PNG"]).verify()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return False
    return True
