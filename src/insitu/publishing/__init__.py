"""Freezes a candidate, judges it, and changes the target and the quarantine together."""

from insitu.publishing.ledger import RunFormat
from insitu.publishing.options import PublishOptions
from insitu.publishing.publisher import Publisher
from insitu.publishing.replayer import Replayer

__all__ = ["PublishOptions", "Publisher", "Replayer", "RunFormat"]
