import json

from hypothesis import given, settings
from hypothesis import strategies as st

from reslice.server.json_size import JsonValueCounter

texts = st.text(alphabet='\\",[{a\n\0')
documents = st.recursive(
    texts | st.integers(), lambda inner: st.lists(inner, min_size=1) | st.dictionaries(texts, inner, min_size=1)
)


def members(value):
    children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return len(children) + sum(map(members, children))


@settings(deadline=None, derandomize=True)
@given(documents, st.integers(1, 9))
def test_members_are_counted_wherever_the_chunks_break(document, chunk_size):
    body, counter = json.dumps(document).encode(), JsonValueCounter()
    for start in range(0, len(body), chunk_size):
        counter.feed(body[start : start + chunk_size])
    assert counter.count == members(document)


def test_another_encoding_cannot_hide_members():
    counter = JsonValueCounter()
    counter.feed(json.dumps(["\u2200"] + [1] * 100, ensure_ascii=False).encode("utf-16"))
    assert counter.count > 100
