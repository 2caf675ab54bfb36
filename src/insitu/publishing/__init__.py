"""Freezes a candidate, judges it, and changes the target and the quarantine together."""

from insitu.publishing.ledger import RunFormat
from insitu.publishing.order import Order
from insitu.publishing.publisher import Publisher

__all__ = ["Order", "Publisher", "RunFormat"]
