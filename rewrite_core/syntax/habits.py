"""Tells the version of an mlir-opt from how it printed a module, where later versions would read the same text."""

import re

from rewrite_core.ir.operation import Operation
from rewrite_core.syntax.parsed import Parsed

_PRINTED_MODULE = re.compile(
    r"""^(?:(?P<llvm_13>module  |"module"\(\) \( )|module |"builtin\.module"\(\) \(){\r?\n  \S""", re.MULTILINE
)
_VIEWS = ("memref.subview", "memref.expand_shape", "memref.collapse_shape")


def note_printing_version(parsed: Parsed) -> None:
    versions, code = parsed.versions, parsed.source.code
    module = _PRINTED_MODULE.search(code) if "module" in code else None
    if not module:
        return
    if module["llvm_13"] and versions.newest <= 14:
        versions.saw(13, 13, module.start())
    if versions.before_properties:
        versions.saw(13, 16, module.start())
    if "affine_map" in code and "strided<" not in code:
        view = next(filter(_is_view_of_llvm_15, parsed.operations()), None)
        if view:
            versions.saw(13, 15, view.start)


def _is_view_of_llvm_15(op: Operation) -> bool:
    """Until then a view's layout was printed as an affine map, and its result had a number for a name."""
    if op.name not in _VIEWS or not op.results or not op.result_types:
        return False
    return op.results[0].name[1:].isdigit() and bool(op.result_types[0].layout_map)
