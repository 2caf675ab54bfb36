"""What a publication is asked to do, beyond the run that judges its candidate."""

from dataclasses import dataclass
from datetime import timedelta

from insitu.model import Policy


@dataclass(frozen=True, kw_only=True)
class PublishOptions:
    to: str
    quarantine: str | None
    on_fail: Policy
    append: bool
    allow_empty: bool
    dry_run: bool
    retention: timedelta | None
    own_run_id: bool  # the caller chose it

    @property
    def needs_ledger(self) -> bool:
        """A replace can be repeated safely, so unless it was given an id it leaves nothing beside its target."""
        return self.own_run_id or self.append
