"""Which indices of a long range to draw."""

from collections.abc import Iterable


def pick_ticks(indices: range, landmarks: Iterable[int], most: int) -> list[int]:
    """At most `most` indices: the landmarks in the order given, the two ends, and then the neighbours of all these."""
    if indices.stop - indices.start <= most:
        return list(indices)
    centres = [index for index in dict.fromkeys([*landmarks, indices[0], indices[-1]]) if index in indices]
    picked: set[int] = set()
    for distance in range(most):
        for index in (centre + side for centre in centres for side in (distance, -distance)):
            if len(picked) == most:
                return sorted(picked)
            if index in indices:
                picked.add(index)
    return sorted(picked)
