"""A run that looked at nothing is not green."""

from uuid import uuid4

import pytest

import insitu
from insitu import col

x = col("x")


def test_a_suite_with_no_checks_is_refused(db):
    db.column("integer", [1])
    with pytest.raises(insitu.SuiteError, match="no checks"):
        db.validate(insitu.Suite("empty", [], table="t"))


def test_a_run_whose_checks_are_all_skipped_is_not_green(db):
    db.column("integer", [1])
    run = db.validate(x.not_null(tags="slow"), col("y").not_null(if_column="y"), skip="slow")
    assert ([result.status for result in run], run.success, run.exit_code()) == (["skipped"] * 2, False, 3)


@pytest.mark.parametrize(
    ("more", "options", "code"),
    [
        ([], {}, 3),
        ([insitu.row_count()], {}, 3),
        ([insitu.row_count(max=5, where="x > 0")], {}, 3),
        ([insitu.row_count(max=5, skip=True)], {}, 3),
        ([insitu.row_count(max=5)], {}, 0),
        ([insitu.row_count(min=1)], {}, 1),
        ([], {"allow_empty": True}, 0),
    ],
)
def test_an_empty_slice_is_green_only_when_that_was_decided(db, more, options, code):
    db.column("integer", [1])
    run = db.validate(x.at_least(0, where="id > 0"), x.unique(), *more, where="x = 2", **options)
    assert (run.exit_code(), run.success) == (code, code == 0)
    assert ("where selects no row" in str(run.results[0].diagnostics)) == (code == 3)


def test_a_checks_severity_outranks_the_suites_thresholds(db):
    db.column("integer", [1, 2, 3])
    checks = [x.at_least(2, severity=level) for level in ("critical", "error", None)]
    checks += [x.at_least(9, severity="warning"), x.at_least(2, severity="critical", thresholds={"warning": 1})]
    run = db.validate(insitu.Suite("s", checks, table="t", thresholds={"warning": 1, "critical": 3}))
    assert [result.severity for result in run] == ["critical", "error", "warning", "warning", "warning"]


def test_a_parameter_that_no_suite_uses_is_refused(db):
    db.column("integer", [1])
    using, other = ({"table": "t", "checks": [{"expect": test}]} for test in ("x > :floor", "x > 0"))
    with pytest.raises(insitu.SuiteError, match="nothing uses the parameter 'flor'; did you mean 'floor'"):
        db.validate(using, parameters={"floor": 0, "flor": 5})
    assert insitu.checkpoint([using, other], db.target, parameters={"floor": 0}).success
    with pytest.raises(insitu.SuiteError, match="nothing uses"):
        insitu.checkpoint([other, other], db.target, parameters={"floor": 0})


@pytest.mark.only_on("postgres", reason="only its catalog tells of row security")
@pytest.mark.parametrize(("visible", "code"), [("x = 1", 0), ("false", 3)])
def test_row_security_is_told_and_no_visible_row_is_not_green(db, visible, code):
    import psycopg

    db.column("integer", [1, -1])
    role, ((schema,),) = f"reader_{uuid4().hex}", db.sql("SELECT current_schema()")
    db.sql(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA {schema} TO {role}; GRANT SELECT ON t TO {role}")
    db.sql(f"ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t USING ({visible})")
    with psycopg.connect(db.target, autocommit=True) as reader:
        reader.execute(f"SET ROLE {role}")
        run = insitu.validate(insitu.Suite("s", [x.at_least(0), insitu.row_count(max=9)], table="t"), reader)
    assert run.exit_code() == code
    assert "Row security applies" in run.notices[0]
