"""The little that is known about an opaque op from its name. Every answer errs on the careful side."""

import re

_PURE = ("arith.", "math.", "complex.", "index.", "tensor.")
_RETURNS = (*_PURE, "linalg.", "memref.", "vector.", "affine.", "scf.", "bufferization.", "ub.poison")
_MAY_LOOP_FOREVER = ("scf.while",)
_WORDS_OF_PURE_OPS = re.compile(
    r"[su]?i[0-9]+|b?f[0-9]\w*|index|to|into|fastmath|fast|contract|overflow|ns?u?w|eq|ne|[sou](?:[lg][te]|eq|ne)"
)
_ALWAYS_DEFINED = re.compile(
    r"arith\.(?!\w*(?:div|rem)\w*i$)\w+|math\.\w+|(?:scf|affine)\.(?:for|forall|forall\.in_parallel|if|yield)"
    r"|scf\.(?:parallel|reduce)|linalg\.(?:fill|yield)|tensor\.from_elements|(?:\w+\.)?return"
)
_OP_NAME = re.compile(r'"?([A-Za-z_][\w$]*\.[\w$.]+)"?|(call|call_indirect|assert|return)')


def op_named(token: str, following: str = "") -> str | None:
    """Where an opaque op starts is not known, so whatever looks like an op's name counts as one."""
    if token.startswith('"') and following == "(":
        return token.strip('"') or token
    found = _OP_NAME.fullmatch(token)
    return found and (found[1] or found[2])


def is_return(op: str) -> bool:
    return op.rpartition(".")[2] == "return"


def may_not_return(op: str) -> bool:
    """Whether the op could exit, branch away or never end, so that the ops after it do not run."""
    return not (op.startswith(_RETURNS) or is_return(op)) or op in _MAY_LOOP_FOREVER


def may_write(token: str) -> bool:
    """Whether memory could hold something else after this token. Entering a region or a block counts."""
    if op := op_named(token):
        return not op.startswith(_PURE)
    is_word = token[0].isalpha() and not token.startswith(("tensor<", "memref<", "vector<"))
    return token[0] in '{}^"_' or (is_word and not _WORDS_OF_PURE_OPS.fullmatch(token))


def always_defined(op: str) -> bool:
    return bool(_ALWAYS_DEFINED.fullmatch(op))


def sees_strides(op: str) -> bool:
    """Whether the op tells apart memrefs that have the same addresses."""
    return op == "memref.extract_strided_metadata"
