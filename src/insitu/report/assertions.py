"""A run as a test's assertion."""

from collections.abc import Sequence

from insitu.model import LEVELS, Result, RunRecord, Severity, SuiteError, did_you_mean
from insitu.report.findings import sentence
from insitu.report.outcomes import needs_attention, reaches
from insitu.report.words import printable


def assert_passing(run: RunRecord) -> None:
    """Raise AssertionError if any row failed, tolerated or not, or if anything could not be evaluated."""
    failed = [result for result in run.results if (result.n_failed and not result.muted) or needs_attention(result)]
    _assert_none("The following assertions failed:", run, failed)


def assert_below_threshold(run: RunRecord, level: Severity | str = Severity.WARNING) -> None:
    """Raise AssertionError if any check reached `level`, or if anything could not be evaluated."""
    name = str(level).lower()
    if name not in LEVELS:
        raise SuiteError(
            f"the levels are warning, error and critical, not {name!r}{did_you_mean(name, map(str, LEVELS))}"
        )
    failed = [result for result in run.results if reaches(result, Severity(name))]
    _assert_none(f"The following steps exceeded the {name} threshold level:", run, failed)


def _assert_none(heading: str, run: RunRecord, failed: Sequence[Result]) -> None:
    lines = [f"- The run could not finish: {printable(run.aborted)}"] if run.aborted else []
    lines += [f"- Step {result.step} ({printable(result.name)}): {sentence(result)}" for result in failed]
    if lines:
        raise AssertionError("\n".join([heading, *lines]))
