"""A shell script that runs mlir-opt on each finding, with the transform scripts that it needs."""

from rewrite_core.export.cases import LitCase
from rewrite_core.export.lit import comment
from rewrite_core.export.result import File

_HEAD = """\
#!/bin/sh
# Runs mlir-opt 22 on the ops of each finding, in a new directory.
# Set MLIR_OPT to the binary's name or path, as in: MLIR_OPT=mlir-opt-22 sh reslice-run.sh
MLIR_OPT=${MLIR_OPT:-mlir-opt}
case $MLIR_OPT in /*) ;; */*) MLIR_OPT=$PWD/$MLIR_OPT ;; esac
command -v "$MLIR_OPT" > /dev/null || { echo "$MLIR_OPT was not found; set MLIR_OPT to its path" >&2; exit 127; }
cd "$(mktemp -d)" || exit
"""


def _saved(name: str, text: str) -> str:
    return f"cat > {name} <<'MLIR'\n{text}MLIR\n"


def shell_script(cases: list[LitCase], _notes: list[str]) -> File:
    scripts = {case.trigger.script_file: script for case in cases if (script := case.trigger.script)}
    parts = [_HEAD, *(_saved(name, script) for name, script in scripts.items())]
    for case in cases:
        file = f"{case.name}.mlir"
        command = f'"$MLIR_OPT" {file} {case.trigger.flags}'
        parts.append(f"{comment(case.comments, '#')}{_saved(file, case.text)}{command}\n")
    return File("reslice-run.sh", "text/x-shellscript", "\n".join(parts))
