"""Each diagram of each finding as a file."""

from rewrite_core.diagrams import standalone_svgs
from rewrite_core.explorer.exploration import Exploration
from rewrite_core.export.cases import MOST_FINDINGS, named_findings, past_the_limit
from rewrite_core.export.result import Export, File
from rewrite_core.limits import LimitError, Limits, check_time


def export_diagrams(exploration: Exploration, limits: Limits) -> Export:
    result = Export()
    with limits.running():
        for number, (name, outcome) in enumerate(named_findings(exploration)):
            if number == MOST_FINDINGS:
                result.notes.append(past_the_limit(name))
                break
            try:
                check_time()
                drawn = standalone_svgs(outcome)
            except LimitError as limit:
                result.notes.append(f"Drawing stopped at {name}: {limit}.")
                break
            result.files += (File(f"{name}_{title}.svg", "image/svg+xml", svg) for title, svg in drawn.items())
    return result if result.files else Export(refusal=" ".join(result.notes) or "No step or refusal has a diagram.")
