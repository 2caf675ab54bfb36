"""Where a failed check's rows concentrate."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Finding:
    description: str  # the conditions, for a person
    where: str  # the same as SQL, with the run's and the check's filters
    rows: int  # that `where` selects
    failing: int | None = None  # of those; None where a metric moved, and no row failed
    detail: str  # the counts, in words


@dataclass(frozen=True)
class Explanation:
    """The findings, best first. If there are none, `summary` says why."""

    summary: str
    findings: tuple[Finding, ...] = ()

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, position: int) -> Finding:
        return self.findings[position]

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"  {each.description}    {each.detail}" for each in self.findings)])
