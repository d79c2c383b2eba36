"""A tool's whole state as text for a URL's fragment: a format version, a dot, and compressed JSON in base64url."""

import base64
import zlib

VERSION = "1"
LONGEST_LINK = 60_000  # characters; Firefox stops showing an address at 65,536


class LinkError(Exception):
    """The message is a sentence for the user."""


def encode_link(state: bytes, most_bytes: int) -> str | None:
    """None where the state is too large for a link."""
    if len(state) > most_bytes:
        return None
    link = f"{VERSION}.{base64.urlsafe_b64encode(zlib.compress(state)).decode().rstrip('=')}"
    return link if len(link) <= LONGEST_LINK else None


def decode_link(link: str, most_bytes: int) -> bytes:
    """The JSON that a link holds. Raises only `LinkError`."""
    version, dot, payload = link.strip().removeprefix("#").partition(".")
    if dot and version != VERSION and version.isdecimal() and len(version) < 4:
        raise LinkError(f"This link has format version {version}, and this Reslice reads version {VERSION}.")
    damaged = LinkError("This link is damaged or cut short.")
    inflater = zlib.decompressobj()
    try:
        state = inflater.decompress(base64.urlsafe_b64decode(payload + "=="), most_bytes + 1)
    except (ValueError, zlib.error):
        raise damaged from None
    if len(state) > most_bytes:
        raise LinkError(f"This link holds more than the limit of {most_bytes} bytes (RESLICE_LINK_BYTES).")
    if version != VERSION or not inflater.eof:
        raise damaged
    return state
