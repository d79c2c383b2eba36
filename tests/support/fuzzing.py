"""Damages text in the ways that cutting, pasting and mistyping do."""

import re

PIECES = [
    *'{}()[]<>,:=%#!?*x"\\^@-0\n\t\x00é',
    "//",
    "->",
    "-1",
    "9" * 18,
    "[]",
    " to ",
    "loc(",
    "%0#1",
    ":2",
    "// -----",
]
PYTHON_PIECES = """( ) [ ] , : ... None -1 0 1 2 n k // * - % ** = . x T 'F' True () 2**62 .shape .size .size()
.squeeze( .view( .expand( .flatten( .narrow( .unflatten( .transpose( .copy( np. torch. order= dim="""


def mangled(text, rng):
    tokens = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at, other = (rng.randrange(len(tokens) + 1) for _ in range(2))
        length = rng.choice([1, 1, 1, 2, 8, 60])
        numbers = [n for n, token in enumerate(tokens) if token.isdigit()]
        match rng.randrange(6):
            case 0:
                del tokens[at : at + length]
            case 1:
                tokens[at:at] = tokens[other : other + length]
            case 2:
                tokens[at : at + 1] = tokens[other : other + 1]
            case 3:
                tokens[at:at] = [rng.choice(PIECES)] * rng.choice([1, 1, 1, 300])
            case 4 if numbers:
                tokens[rng.choice(numbers)] = rng.choice(["0", "1", "2", "-1", "?", "%i", str(2**62), str(2**63)])
            case _:
                tokens[at : at + 1] = [rng.choice(PIECES)]
    return "".join(tokens)


def mangled_python(code, rng):
    for _ in range(rng.randint(1, 2)):
        at = rng.choice([n for n, character in enumerate(code) if character in " (),.[]"]) + rng.randrange(2)
        code = code[:at] + rng.choice([*PYTHON_PIECES.split(), "\n"]) + code[at + rng.choice([0, 0, 1, 2, 5]) :]
    return code
