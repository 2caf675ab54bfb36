"""`--select`: which suites and checks a run is limited to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from insitu.model import Check, Selector, Suite, SuiteError, did_you_mean
from insitu.model.settings import as_tuple
from insitu.plan.naming import named_checks, subject_columns


@dataclass(frozen=True)
class Selection:
    """A check is selected if any term fits it or its suite. A term is a name, `tag:NAME` or `owner:NAME`."""

    terms: Sequence[str]

    @classmethod
    def of(cls, terms: str | Sequence[str] | None) -> "Selection | None":
        return cls(list(map(str, as_tuple(terms)))) if terms else None

    def selects(self, suite: Suite, check: Check) -> bool:
        return bool(self.matching_terms(_selection_labels(suite, check)))

    def matching_terms(self, labels: Iterable[str]) -> set[str]:
        return {term for label in labels for term in self.terms if _label_matches(label, term)}

    def among(self, suites: Sequence[Suite]) -> list[Suite]:
        """The suites that have, or may have, a selected check. Raises SuiteError if a term can fit nothing."""
        labels = [
            {label for check in named_checks(suite.checks, ()) for label in _selection_labels(suite, check)}
            for suite in suites
        ]
        found = list(map(self.matching_terms, labels))
        unmatched = set(self.terms).difference(*found)
        for suite, terms in zip(suites, found, strict=True):
            terms |= {term for term in self.terms if _may_fit_a_column(suite, term, term in unmatched)}
        self.refuse_unmatched(set().union(*found), set().union(*labels))
        return [suite for suite, terms in zip(suites, found, strict=True) if terms]

    def refuse_unmatched(self, matched: set[str], labels: Iterable[str] = ()) -> None:
        for term in self.terms:
            if term not in matched:
                raise SuiteError(f"nothing fits --select {term!r}{did_you_mean(term, labels)}")

    def matched_by(self, suite: Suite, checks: Iterable[Check]) -> set[str]:
        return self.matching_terms({label for check in checks for label in _selection_labels(suite, check)})


def _selection_labels(suite: Suite, check: Check) -> Iterator[str]:
    """Everything by which a check can be selected."""
    yield from (suite.name, check.name or "", f"{suite.name}.{check.name}")
    yield from (label for meta in (suite.meta, check.meta) for label in as_tuple(meta.get("dbt_selectors")))
    if isinstance(suite.table, str):
        yield suite.table
    yield from (f"tag:{tag}" for tag in (*suite.tags, *check.tags))
    if owner := check.owner or suite.owner:
        yield f"owner:{owner}"


def _label_matches(label: str, term: str) -> bool:
    kinds = ("tag:", "owner:")
    return label.startswith(kinds) == term.startswith(kinds) and (label == term or fnmatchcase(label, term))


def _may_fit_a_column(suite: Suite, term: str, fits_nothing_else: bool) -> bool:
    """A check under `each` gets its name, such as amount.not_null, only when it meets the table's columns."""
    if term.startswith(("tag:", "owner:")):
        return False
    open_ended = (check for check in suite.checks if any(isinstance(each, Selector) for each in subject_columns(check)))
    ending = "*" if fits_nothing_else and term.endswith("*") else term.rpartition(".")[2] if "." in term else ""
    return any(fnmatchcase(check.name or check.kind, ending) for check in open_ended)
