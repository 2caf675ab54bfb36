import pytest
from sqlglot import exp

from insitu.dialects.duckdb import optimizer as duckdb_optimizer
from insitu.dialects.duckdb.optimizer import DuckDBOptimizer
from insitu.dialects.optimizer import FewestRows, OptimizerHooks
from insitu.dialects.postgres.optimizer import PostgresOptimizer
from insitu.plan import tuning
from insitu.plan.tuning import duplicates, orphans

# With these, each rewrite applies wherever it can, however little it would pay.
EAGER = [
    *((hooks, "fewest_rows", FewestRows(0, 0, 0, 0, 0)) for hooks in (DuckDBOptimizer, PostgresOptimizer)),
    (OptimizerHooks, "fewest_rows", FewestRows(0, 0, 0, 0, 0)),
    (duplicates, "RARE", 0),
    (duckdb_optimizer, "FEWEST_JOINED", 0),
    (orphans, "FEWEST_PARENTS", 0),
    (OptimizerHooks, "repeats", lambda self, value, share: exp.Count(this=value) >= 0),
]


@pytest.fixture
def both_ways(db):
    """Runs checks plain and tuned, holds the two to the same results, and gives the tuned run."""

    def results(run):
        return [(r.name, r.status, r.metrics, r.sample, r.unexpected_index_query, r.diagnostics) for r in run]

    def run(*checks, dense=True, **options):
        options = {"result_format": "COMPLETE", **options}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tuning, "REWRITES", [])
            plain = db.validate(*checks, **options)
        with pytest.MonkeyPatch.context() as patch:
            for setting in EAGER:
                patch.setattr(*setting)
            patch.setattr(duplicates, "_is_dense", lambda *_: dense)
            tuned = db.validate(*checks, **options)
        assert repr(results(tuned)) == repr(results(plain))  # as text, in which NaN equals NaN
        if not any(result.unevaluated for result in plain):  # or a broken rewrite could hide behind its fallback
            assert [statement.error for statement in tuned.statements if statement.error] == []
        return tuned

    return run
