"""Selecting a finding, or moving a slider, from what the browser holds."""

import json
import random
from urllib.parse import urlencode

import pytest

from reslice.examples import gallery
from reslice.pages import jobs
from reslice.pages.parcels import seal, unseal
from reslice.workers import RefusedError
from tests.browser.inputs import function
from tests.pages.driving import HOSTING, Parsed, Visit


def from_parcel(sealed, action, viewed="{}"):
    return jobs.update("explore", urlencode({"parcel": sealed, "viewed": viewed, "action": action}).encode(), HOSTING)


def detail_of(html):
    return html[html.index('<div class="detail-head" data-subject') : html.index("Save a diagram")]


@pytest.mark.parametrize("name", [e.id for e in gallery() if e.endpoint == "rewrite" and not e.rule])
def test_a_parcel_gives_the_same_detail_as_the_whole_input(name):
    visit = Visit(example=name)
    parcels = {key: parcel["sealed"] for parcel in visit.page.reply["parcels"] for key in parcel["subjects"]}
    for key in visit.page.values("data-select"):
        assert detail_of(from_parcel(parcels[key], f"select:{key}")) == detail_of(visit.post(f"select:{key}"))


def test_a_slider_moves_from_a_parcel():
    visit = Visit(example="tiles-of-5")
    parcel = visit.page.reply["parcels"][0]
    html = from_parcel(parcel["sealed"], "slide:15:0 %iv", visit.fields["viewed"])
    assert detail_of(html) == detail_of(visit.post("slide:15:0 %iv"))
    assert json.loads(Parsed(html).fields["viewed"])["values"] == {"%iv": 15}


def test_a_parcel_does_not_grow_with_the_file():
    sizes = []
    for copies in (100, 400):
        page = Visit().paste("".join(function(f"f{number}") for number in range(copies)))
        sizes.append(max(len(parcel["sealed"]) for parcel in page.reply["parcels"]))
    assert sizes[1] < sizes[0] * 1.2


def test_a_damaged_parcel_is_rejected_or_drawn_as_text():
    visit, rng, rejected = Visit(example="tiles-of-5"), random.Random(0), 0
    parcel = visit.page.reply["parcels"][0]
    for _ in range(150):
        contents = holder = unseal(parcel["sealed"])
        while True:
            key = rng.choice(list(holder)) if isinstance(holder, dict) else rng.randrange(len(holder))
            if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.93):
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 3, '"><script>', [], ["Site"], ["entry", 0]])
        try:
            assert "<script" not in from_parcel(seal([], contents)[0].sealed, f"select:{parcel['subjects'][0]}")
        except RefusedError:
            rejected += 1
    assert rejected > 30
