"""Runs as JUnit XML: a test suite for each run and a test case for each check."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from insitu.model import Result, RunRecord
from insitu.model.privacy import as_posted
from insitu.report import findings, outcomes, verdicts, words

MAX_SEGMENTS = 20


def to_junit(runs: Sequence[RunRecord]) -> str:
    root = Element("testsuites", name="insitu")
    for run in map(as_posted, runs):
        suite = _add_child(root, "testsuite", name=run.suite, timestamp=run.started.isoformat(timespec="seconds"))
        properties = _add_child(suite, "properties")
        for name, value in (("table", run.table), ("engine", run.engine), ("run_id", run.id)):
            _add_child(properties, "property", name=name, value=value)
        for result in run.results:
            _add_outcome(_add_child(suite, "testcase", classname=run.suite, name=result.name), run, result)
        for number, trouble in enumerate(verdicts.problems_of_run(run), 1):
            case = _add_child(suite, "testcase", classname=run.suite, name=f"(problem {number})")
            _add_child(case, "error", trouble, type="problem", message=trouble)
        if run.notices:
            _add_child(suite, "system-out", "\n".join(run.notices))
        _set_totals(suite, run.seconds)
    _set_totals(root, sum(run.seconds for run in runs))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_outcome(case: Element, run: RunRecord, result: Result) -> None:
    message = findings.sentence(result)
    lines = [message, *findings.failing_segments(result, MAX_SEGMENTS), *findings.failing_values(run, result)]
    if result.n_failed and result.unexpected_index_query:
        lines += ["", words.query(result.unexpected_index_query)]
    if outcomes.outcome(result) in ("skipped", "muted"):
        _add_child(case, "skipped", "\n".join(lines[1:]), message=message)
    elif handling := verdicts.describe_policy(run, result):  # its policy dealt with it, so the job did not fail
        _add_child(case, "system-out", "\n".join([f"{handling.capitalize()}: {message}", *lines[1:]]))
    elif outcomes.needs_attention(result):
        tag = "error" if result.unevaluated else "failure"
        _add_child(case, tag, "\n".join(lines), type=outcomes.outcome(result), message=message)


def _set_totals(element: Element, seconds: float) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(name, str(sum(1 for _ in element.iter(tag))))
    element.set("time", f"{seconds:.3f}")


def _add_child(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    """A child element. XML cannot hold control codes, even escaped, so they are spelled out."""
    child = SubElement(parent, tag, {name: words.printable(value) for name, value in attributes.items()})
    child.text = words.printable(text, keep="\n\t")
    return child
