"""The store's part in partitions: it keeps each table's state, which it does not read."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from insitu.dialects.retry import RetryPolicy
from insitu.dialects.store import Store
from insitu.history.layout import VERSION, states
from insitu.history.opening import for_reading, for_writing

KEPT_FOR = timedelta(days=60)


def load_state(store: Store, retry: RetryPolicy, state_id: str) -> bytes | None:
    with for_reading(store, retry) as opened:
        if opened is None or opened[1] < VERSION:
            return None
        state: bytes | None = opened[0].scalar(select(states.c.state).where(states.c.state_id == state_id))
        return state


def save_state(store: Store, retry: RetryPolicy, state_id: str, state: bytes) -> None:
    """Replaces it, and prunes the states that no run has saved for a long time."""
    now = datetime.now(UTC)
    with for_writing(store, retry) as connection:
        connection.execute(states.delete().where((states.c.state_id == state_id) | (states.c.saved < now - KEPT_FOR)))
        connection.execute(states.insert().values(state_id=state_id, saved=now, state=state))
