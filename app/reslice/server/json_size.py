"""Counting the values of a JSON body as it arrives, without parsing it."""

from dataclasses import dataclass


@dataclass
class JsonValueCounter:
    """Counts commas and opening brackets outside strings: one for each member of an array or object."""

    count: int = 0
    _in_string: bool = False
    _open_escape: bytes = b""

    def feed(self, chunk: bytes) -> None:
        text = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if text.endswith(b"\\") else b""
        pieces = text.split(b'"')
        structure = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= len(pieces) % 2 == 0
        # Only UTF-16 and UTF-32 JSON has zero bytes, and there the quotes found above may be false.
        self.count += sum(map(structure.count, (b",", b"[", b"{"))) + chunk.count(b"\0")
