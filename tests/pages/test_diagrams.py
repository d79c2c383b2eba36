"""What the diagrams fill in is read back from their SVG, and compared with brute force."""

import itertools
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from reslice.api.rewrite import RewriteRequest
from reslice.examples import gallery
from rewrite_core import Limits, explore
from rewrite_core.chain import Chain, ChainOp, ChainSource
from rewrite_core.diagrams import standalone_svgs
from rewrite_core.diagrams.packing import pack, unpack
from rewrite_core.diagrams.picture import draw_scene
from rewrite_core.diagrams.scene import scene_of_outcome
from rewrite_core.ir.primitives import Insert, origin
from tests.support.programs import random_program

REWRITES = {example.id: example for example in gallery() if example.endpoint == "rewrite"}


def explored(name):
    return RewriteRequest(**REWRITES[name].request).explore(Limits())


def pictures(exploration, values=None):
    return [draw_scene(scene_of_outcome(o), values or {}) for o in (*exploration.steps, *exploration.refusals)]


def labels(diagram):
    return [text.text for text in ElementTree.fromstring(diagram.inline).iter("text")]


def filled_cells(grid, kind):
    """The elements under the dashes of a grid's layer."""
    across, down = grid.pointer["across"], grid.pointer["down"]
    columns, rows = (dict(zip(a["starts"], itertools.product(*a["ticks"]), strict=True)) for a in (across, down))
    found = set()
    for path in ElementTree.fromstring(grid.diagram.inline).iterfind(f"path[@class='cells {kind}']"):
        dashes = list(map(int, path.get("stroke-dasharray").split()))
        for x, y in re.findall(r"M(\d+) ([\d.]+)H", path.get("d")):
            for left in list(itertools.accumulate(dashes, initial=int(x)))[:-1:2]:
                indices = columns[left] + rows[float(y) - dashes[0] / 2]
                found.add(tuple(int(i) for _, i in sorted(zip(across["dims"] + down["dims"], indices, strict=True))))
    return found


def numbered_cells(diagram):
    """Each number in a cell of a strip, and whether the cell is taken."""
    parts = itertools.pairwise(ElementTree.fromstring(diagram.inline))
    cells = ((box, text) for box, text in parts if box.tag == "rect" and text.text.lstrip("-").isdecimal())
    return {int(text.text): "taken" in box.get("class") for box, text in cells}


def random_pictures():
    return (picture for seed in range(250) for picture in pictures(explore(random_program(seed).text)))


def test_a_grid_fills_the_elements_that_reach_the_result():
    partly_filled = 0
    for grids in (grids for picture in random_pictures() for grids in picture.grids.values()):
        result = grids[-1].static
        if np.prod(result.shape) > 400:
            continue
        for grid in grids:
            if "pitch" in grid.pointer and not isinstance(grid.static, Insert):
                reads = (origin(result, at, stop=grid.static) for at in np.ndindex(*result.shape))
                drawn = filled_cells(grid, "idle")
                expected = {read.at for read in reads if read.value is grid.static} & drawn
                assert filled_cells(grid, "used") == expected
                partly_filled += set() < expected < drawn
    assert partly_filled > 200


def test_a_packed_scene_is_drawn_the_same():
    explorations = [*map(explored, REWRITES), *(explore(random_program(seed).text) for seed in range(60))]
    scenes = [scene_of_outcome(outcome) for each in explorations for outcome in (*each.steps, *each.refusals)]
    assert len(scenes) > 150
    for scene in scenes:
        direct, unpacked = draw_scene(scene, {}), draw_scene(unpack(json.loads(json.dumps(pack(scene)))), {})
        assert (unpacked.named(), unpacked.sliders) == (direct.named(), direct.sliders)


def test_a_strip_takes_what_numpy_takes():
    statuses = set()
    for drawn in (drawn for picture in random_pictures() for drawn in picture.groups if drawn.strip):
        group = drawn.static
        flat = np.arange(np.prod(group.extents, dtype=int)).reshape(group.extents)
        taken = flat[np.ix_(*(offset + stride * np.arange(size) for offset, size, stride in group.window))]
        for diagram in (drawn.strip, *drawn.stacks):
            cells = numbered_cells(diagram)
            assert cells == {index: index in taken for index in cells}
            statuses |= {group.status} if cells else set()
    assert statuses == {"contiguous", "strided", "scattered"}


@pytest.mark.parametrize(
    ("strides", "offset", "addresses"),
    [("8, 1", 0, {9, 10, 17, 18}), ("1, 1", 2, {4, 5, 6}), ("-5, 2", 15, {7, 9, 12, 14}), ("0, 3", 0, {3, 6})],
)
def test_the_address_strip_of_a_subview(strides, offset, addresses):
    ops = [ChainOp("subview", offsets="1, 0", sizes="3, 4"), ChainOp("subview", offsets="0, 1", sizes="2, 2")]
    (picture,) = pictures(explore(Chain(ChainSource("4x4", "memref", strides=strides, offset=offset), ops)))
    assert {address for address, taken in numbered_cells(picture.addresses[-1]).items() if taken} == addresses


def test_runs_the_first_gap_and_the_dim_to_blame_are_labelled():
    (picture,) = pictures(explored("runs-and-gaps"))
    assert {"run 1", "run 2", "first gap: 7..9"} <= set(labels(picture.groups[1].strip))
    assert labels(picture.reassociations[0])[-4:] == ["d2:8", "take 5", "from 2", "to blame"]


def test_a_counterexample_sets_the_sliders_until_they_are_moved():
    exploration = explored("tiles-of-5")
    for wanted, value, status in (({}, 10, "scattered"), ({"%iv": 15}, 15, "contiguous")):
        (picture,) = pictures(exploration, wanted)
        assert [vars(s) for s in picture.sliders] == [
            {"name": "%iv", "label": "%iv", "value": value, "lowest": 0, "highest": 115, "step": 5}
        ]
        assert picture.groups[0].static.status == status


def test_a_slider_takes_the_values_that_depend_on_it_along():
    (picture,) = pictures(explored("collapse-of-expand"), {"%a": 7, "dim(%cube, 0)": 3, "%b": 2})
    values = {slider.name: slider.value for slider in picture.sliders}
    assert (values["%a"], values["dim(%cube, 0)"], values["dim(%cube, 1)"]) == (7, 7, 2)


@pytest.mark.parametrize("shape", [[2**20, 2**20], [2**31, 2**31], [2] * 30, [32] * 12])
def test_the_size_of_a_diagram_is_bounded(shape):
    ops = [
        ChainOp("expand_shape", [list(range(len(shape)))], shape),
        ChainOp("extract_slice", offsets=[0] * len(shape), sizes=[*shape[:-1], shape[-1] // 2]),
    ]
    found = explore(Chain(ChainSource([int(np.prod(shape))]), ops))
    svgs = standalone_svgs([*found.steps, *found.refusals][0])
    assert {"group-0", "elements-before-1"} <= set(svgs)
    assert max(map(len, svgs.values())) < 20_000


@pytest.mark.parametrize("name", REWRITES)
def test_every_example_exports_svg_that_stands_alone(name):
    exploration = explored(name)
    for outcome in (*exploration.steps, *exploration.refusals):
        for file_name, svg in standalone_svgs(outcome).items():
            assert re.fullmatch(r"[a-z0-9-]+", file_name)
            assert ElementTree.fromstring(svg).find("{http://www.w3.org/2000/svg}title").text
            assert "var(" not in svg
    for picture in pictures(exploration):
        assert picture.grids or re.search("is an index|is undefined", picture.omission)


def test_markup_in_a_type_stays_text():
    type_ = 'tensor<4xf32, "<a>&\x01">'
    svgs = standalone_svgs(explore(f"%0 = tensor.extract_slice %x[0] [4] [1] : {type_} to {type_}").steps[0])
    assert '"<a>&?"' in "".join(ElementTree.fromstring(svgs["chain-before"]).itertext())


def test_addresses_past_64_bits_are_left_undrawn(client):
    whole, part = (f"memref<{'?x' * n}f32, strided<[{', '.join('?' * n)}], offset: ?>>" for n in (4, 2))
    text = f"%v = memref.subview %m[0, %i, 0, %j] [1, %h, 1, %w] [1, {2**62}, 1, 1] : {whole} to {part}"
    reply = client.post("/", data={"mlir": text})
    assert reply.status_code == 200
    assert "%v lies at" not in reply.text
