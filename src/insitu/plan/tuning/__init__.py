"""Rewrites that answer measures by asking for cheaper ones. None may change an answer."""

from collections.abc import Sequence

from insitu.plan.rounds import Answer, Rounds
from insitu.rules import Measure


def tune(measures: Sequence[Measure]) -> Rounds[Sequence[Answer]]:
    return (yield measures)
