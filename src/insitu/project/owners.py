"""Tells each owner, in one message, what happened to their tables."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from insitu.actions import fire
from insitu.execute import Request
from insitu.model import DatabaseError, Result, RunRecord, Status
from insitu.model.history import ChangeKind, Past, when
from insitu.model.privacy import without_cells
from insitu.plan.identity import digest
from insitu.report import outcomes, verdicts, words

MAX_NAMED = 10  # tables in a headline, and fixed checks in a message


def notify_owners(runs: Sequence[RunRecord], request: Request) -> dict[int, tuple[str, ...]]:
    """`request` is any run's. Returns what went wrong in telling an owner, by the position of their first run."""
    if not request.owners:
        return {}
    untold = [_load_untold(request, run) for run in runs]
    news: dict[str, list[tuple[int, Result]]] = defaultdict(list)
    for position, run in enumerate(runs):
        for result in _results_to_tell(without_cells(run), untold[position]):
            if result.owner and request.owners.get(result.owner):
                news[result.owner].append((position, result))

    problems: dict[int, tuple[str, ...]] = defaultdict(tuple)
    still_untold = list(untold)
    for owner, items in news.items():
        message = _as_one_run(owner, runs, items)
        if failures := fire(message, [None] * len(message.results), request.owners[owner]).problems:
            problems[items[0][0]] += tuple(f"telling {owner}: {failure}" for failure in failures)
        for position, _ in items:
            still_untold[position] = still_untold[position] | {owner} if failures else still_untold[position] - {owner}
    for run, before, now in zip(runs, untold, still_untold, strict=True):
        if now != before and run.past and request.history:
            with suppress(DatabaseError):
                request.history.save_state(request, _untold_id(run), json.dumps(sorted(now)).encode())
    return problems


def _load_untold(request: Request, run: RunRecord) -> set[str]:
    """The owners whose last message about this table could not be sent. Its failures are still news to them."""
    if run.past and request.history and not run.success:
        with suppress(DatabaseError, ValueError):
            return set(json.loads(request.history.load_state(request, _untold_id(run)) or b"[]"))
    return set()


def _untold_id(run: RunRecord) -> str:
    return digest("untold", run.env or "", run.suite, run.table)


def _results_to_tell(run: RunRecord, untold: set[str]) -> list[Result]:
    """Without a history, whatever needs attention. With one, only what is new, worse or fixed."""
    past = run.past or Past("")
    still_failing = (result for result in run if outcomes.needs_attention(result))
    repeated = {result.name for result in still_failing if past.was_down or result.owner in untold}
    results = [result for result in run if outcomes.is_news(run, result) or result.name in repeated]
    if run.aborted:
        return _about_the_table(results, "the table could not be read; the run's own output has the cause")
    if not past.was_down:
        return results
    changed = {difference.name for difference in past.differences if difference.shift is ChangeKind.FIXED}
    as_before = [result for result in results if result.success and result.name not in changed]
    return [*_about_the_table(as_before), *(each for each in results if not each.success or each.name in changed)]


def _about_the_table(results: Sequence[Result], *diagnostics: str) -> list[Result]:
    """One result for each owner, where each of their checks would only repeat it."""
    return [
        replace(each, name="table", description="the table can be read", diagnostics=diagnostics)
        for each in {result.owner: result for result in results}.values()
    ]


def _as_one_run(owner: str, runs: Sequence[RunRecord], items: Sequence[tuple[int, Result]]) -> RunRecord:
    """An owner's results from all tables as one run, which any notifier can send."""
    labels = [  # one day's rows may pass while the day before's still fail
        f"{label}, {when(run.past.slice, run.started)}" if run.where and run.past and run.past.slice else label
        for label, run in zip(verdicts.suite_labels(runs), runs, strict=True)
    ]
    results = [
        replace(result, step=step, name=f"{labels[at]}: {result.name}", tags=(*runs[at].tags, *result.tags))
        for step, (at, result) in enumerate(items, 1)
    ]
    theirs = [runs[position] for position in dict.fromkeys(position for position, _ in items)]
    fixed = [result.name for result in results if result.status is Status.PASSED]
    return RunRecord(
        id=theirs[0].id,
        suite=owner,
        table=words.some([run.table or run.suite for run in theirs], MAX_NAMED),
        engine=theirs[0].engine,
        env=theirs[0].env,
        owner=owner,
        started=min(run.started for run in theirs),
        seconds=sum(run.seconds for run in theirs),
        results=tuple(results),
        notices=(f"Fixed: {words.some(fixed, MAX_NAMED)}",) if fixed else (),
    )
