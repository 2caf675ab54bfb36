"""What a publication did."""

from dataclasses import dataclass
from enum import StrEnum


class PublishStatus(StrEnum):
    PUBLISHED = "published"
    FAILED = "failed"


@dataclass(frozen=True, kw_only=True)
class PublishRecord:
    status: PublishStatus
    target: str
    quarantine: str | None = None
    passed: int  # rows of the candidate that failed no check
    failed: int  # rows of the candidate that failed any check, whatever its policy
    published: int = 0
    dropped: int = 0
    quarantined: int = 0
    reason: str | None = None  # why the target was left as it was
    dry_run: bool = False  # nothing was written: this is what would have happened
    repeated: bool = False  # nothing was written: this is what happened under the same run id before
