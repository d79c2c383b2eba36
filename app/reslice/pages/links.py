"""A tool's whole state as text for a URL's fragment: a format version, a dot, and compressed JSON in base64url.

The page writes its own links, in static/js/links.js, so that they are current even when the server does not answer.
"""

import base64
import zlib

VERSION = "1"
LONGEST_LINK = 60_000  # characters; Firefox stops showing an address at 65,536
_DAMAGED = "This link is damaged or cut short."


class LinkError(Exception):
    """The message is a sentence for the user."""


def compress(data: bytes) -> str:
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def decompress(text: str, most_bytes: int) -> bytes:
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.urlsafe_b64decode(text + "=="), most_bytes + 1)
    except (ValueError, zlib.error):
        raise LinkError(_DAMAGED) from None
    if len(data) > most_bytes:
        raise LinkError(f"This link holds more than the limit of {most_bytes} bytes (RESLICE_LINK_BYTES).")
    if not inflater.eof:
        raise LinkError(_DAMAGED)
    return data


def encode_link(state: bytes, most_bytes: int) -> str | None:
    """None where the state is too large for a link."""
    if len(state) > most_bytes:
        return None
    link = f"{VERSION}.{compress(state)}"
    return link if len(link) <= LONGEST_LINK else None


def decode_link(link: str, most_bytes: int) -> bytes:
    """The JSON that a link holds. Raises only `LinkError`."""
    version, dot, payload = link.strip().removeprefix("#").partition(".")
    if version == VERSION:
        return decompress(payload, most_bytes)
    if dot and version.isdecimal() and len(version) < 4:
        raise LinkError(f"This link has format version {version}, and this Reslice reads version {VERSION}.")
    raise LinkError(_DAMAGED)
