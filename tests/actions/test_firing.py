"""Which actions fire, what they are told, and what becomes of one that raises."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest

import insitu
from insitu import Actions, col, get_action_metadata, get_validation_summary

x = col("x")
LIMITS = (2, 5, 10)
SAY_ALL = {"warning": "W{step}", "error": "E{step}", "critical": ["C{step}", "again"]}


def fails():
    raise RuntimeError("out of paper")


@pytest.mark.parametrize(
    ("actions", "said"),
    [
        (Actions(**SAY_ALL), "W2 E3 C4 again"),
        (Actions(**SAY_ALL, highest_only=False), "W2 E3 W3 C4 again E4 W4"),
        (Actions(warning="W{step}"), "W2 W3 W4"),
    ],
)
def test_the_highest_level_with_an_action_fires_or_else_all_do(validate, capsys, actions, said):
    validate(*(x.at_least(n) for n in (1, 2, 5, 10)), thresholds=LIMITS, actions=actions)
    assert capsys.readouterr().out.split() == said.split()


def test_a_level_that_is_not_set_fires_nothing(validate, capsys):
    validate(x.at_least(50), thresholds={"error": 1}, actions=Actions(**SAY_ALL, highest_only=False))
    assert capsys.readouterr().out == "E1\n"


def test_with_no_thresholds_a_failure_fires_at_its_own_severity(validate, capsys):
    validate(x.at_least(1), x.at_least(2, severity="warning"), x.null(skip=True), actions=Actions(**SAY_ALL))
    assert capsys.readouterr().out.split() == ["E1", "W2"]


def test_a_checks_own_actions_replace_the_suites(validate, capsys):
    own = x.at_least(50, actions=Actions(warning="own"))
    validate(own, x.at_least(3), thresholds=LIMITS, actions=Actions(**SAY_ALL))
    assert capsys.readouterr().out.split() == ["own", "W2"]


@pytest.mark.parametrize("level", ["warning", "error", "critical"])
def test_a_check_that_errored_fires_whichever_level_has_an_action(validate, level):
    events = []
    validate(col("nope").not_null(), thresholds={"warning": 50}, actions=Actions(**{level: events.append}))
    assert [(event.level, event.status) for event in events] == [(level, "errored")]
    assert "nope" in events[0].failure_text


def test_a_text_is_filled_in_once_and_keeps_other_braces(validate, capsys):
    validate(x.at_least(3, name="{step}\x1b[2J"), actions=Actions(error="{LEVEL} {col} {val} {name} {other} {0} {"))
    assert capsys.readouterr().out == "ERROR x 3 {step}\\x1b[2J {other} {0} {\n"


def test_an_event_comes_as_the_argument_or_from_the_context(db):
    db.column("integer", [1, 2, 3, None])
    seen = []
    forms = [
        seen.append,
        lambda: seen.append(get_action_metadata()),
        lambda into=seen: into.append(get_action_metadata()),
    ]
    run = db.validate(x.less_than(2, thresholds=(1, 2), actions=Actions(error=forms)))
    event = seen[0]
    assert seen == [event] * 3
    assert event.step == event["step"] == 1
    assert event.result == run.results[0]
    wanted = {"type": "less_than", "column": run.schema[1].name, "value": 2, "level": "error", "level_num": 40}
    assert (wanted | {"n_evaluated": 3, "n_failed": 2}).items() <= json.loads(json.dumps(event)).items()
    assert event.failure_text == f"{event.autobrief}: 2 of 3 rows failed (66.7%)"
    assert sorted(db.paste(event.unexpected_index_query)) == [(1, 2), (2, 3)]
    assert get_action_metadata() is get_validation_summary() is None


def test_final_actions_get_one_summary(validate):
    seen = []
    finals = [seen.append, lambda: seen.append(get_validation_summary())]
    validate(x.at_least(3), x.at_least(30), x.not_null(), thresholds=LIMITS, final_actions=finals)
    assert len(seen) == 2
    assert seen[0] == seen[1]
    wanted = {
        "n_steps": 3,
        "n_warning_steps": 2,
        "n_error_steps": 1,
        "n_critical_steps": 1,
        "highest_severity": "critical",
        "tbl_name": "t",
        "tbl_row_count": 100,
        "tbl_column_count": 2,
        "list_failing_steps": [1, 2],
        "dict_n_failed": {1: 3, 2: 30, 3: 0},
        "dict_f_failed": {1: 0.03, 2: 0.3, 3: 0},
        "overall_health_score": 89,
    }
    assert {key: seen[0][key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("check", "highest", "health"),
    [(x.not_null(), "all passed", 100), (x.at_least(1), "some failing", 99), (col("nope").null(), "critical", 0)],
)
def test_the_summary_is_never_better_than_the_run(validate, check, highest, health):
    seen = []
    validate(check, thresholds=LIMITS, final_actions=seen.append)
    assert (seen[0].highest_severity, seen[0].overall_health_score) == (highest, health)


def test_actions_fire_when_the_table_cannot_be_read(validate, capsys):
    with pytest.raises(insitu.DatabaseError):
        validate(x.not_null(), table="gone", actions=Actions(warning="{status}"), final_actions="{highest_severity}")
    assert capsys.readouterr().out.split() == ["errored", "critical"]


def test_an_action_that_raises_is_recorded_and_stops_nothing(validate, capsys):
    actions = Actions(warning=[fails, lambda: sys.exit(0), "next"])
    run = validate(x.at_least(2), x.at_least(3), thresholds=LIMITS, actions=actions, final_actions=[fails, "last"])
    assert capsys.readouterr().out.split() == ["next", "next", "last"]
    assert run.problems == (
        "the warning action fails failed: RuntimeError: out of paper (2 times)",
        "the warning action <lambda> failed: SystemExit: 0 (2 times)",
        "the final action fails failed: RuntimeError: out of paper",
    )
    assert (run.n_failed(), run.exit_code()) == ({1: 2, 2: 3}, 3)


@pytest.mark.parametrize(
    "message",
    [
        "403 for url: https://hooks.example/services/T0/hunter2",
        "Max retries exceeded with url: /services/T0/hunter2 (Caused by a timeout)",
        "postgresql://me:hunter2@db/prod is down",
        "host=db password=hunter2",
        "{'token': 'a hunter2'}",
        "Authorization: Bearer hunter2",
        "bad login from-the-hunter2-vault",
    ],
)
def test_no_secret_reaches_the_problems(validate, monkeypatch, message):
    def post(secret):
        raise OSError(message)

    monkeypatch.setenv("PAGER_TOKEN", "from-the-hunter2-vault")
    run = validate(x.not_null(), final_actions=partial(post, "hunter2"))
    assert run.problems[0].startswith("the final action post failed: OSError")
    assert "hunter2" not in run.to_json()


def test_stop_pipeline_is_raised_after_every_other_action(validate, capsys):
    def stop(event):
        raise insitu.StopPipeline(event.name)

    with pytest.raises(insitu.StopPipeline, match="first") as stopped:
        validate(x.at_least(1, name="first"), x.at_least(2), actions=Actions(error=[stop, "told"]), final_actions="end")
    assert capsys.readouterr().out.split() == ["told", "told", "end"]
    assert (stopped.value.run.n_failed(), stopped.value.run.problems) == ({1: 1, 2: 2}, ())


def test_runs_in_other_threads_or_within_an_action_keep_their_own_event(validate):
    together, seen = Barrier(2, timeout=30), {}

    def look(event):
        together.wait()
        validate(x.at_least(9), actions=Actions(error=lambda: None))
        seen[event.n_failed] = get_action_metadata().n_failed
        together.wait()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: validate(x.at_least(n), actions=Actions(error=look)), (1, 2)))
    assert seen == {1: 1, 2: 2}


async def later():
    pass


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (42, "not int"),
        (lambda a, b: None, "one positional argument"),
        (later, "async"),
        (insitu.StopPipeline, "raises StopPipeline"),
        (insitu.Slack, r"write Slack\(\.\.\.\)"),
        ({"slak": {}}, "did you mean 'slack'"),
        ({"slack": {"url": "https://hooks.example/hunter2"}}, "url_env"),
        ({"slack": {"url_env": "https://hooks.example/hunter2"}}, "name of an environment variable"),
        ({"slack": "https://hooks.example/hunter2"}, "mapping of settings"),
        ({"webhook": {"timeout": "soon"}}, "timeout"),
        ({"email": {"to": "a@example.com"}}, "needs the setting 'sender'"),
        ({"email": {"to": "a@example.com\nBcc: b@example.com", "sender": "c@example.com", "host": "h"}}, "address"),
    ],
)
def test_a_malformed_action_is_refused_even_if_it_would_not_fire(validate, action, cause):
    with pytest.raises(insitu.SuiteError, match=cause) as refused:
        validate(x.not_null(), actions=Actions(critical=action))
    assert "hunter2" not in str(refused.value)


def test_actions_in_yaml_print_beside_json_and_show_in_the_exit_code(db, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("NO_SUCH_HOOK", raising=False)
    db.column("integer", range(100))
    (suite := tmp_path / "s.yml").write_text("""
        table: t
        thresholds: {warning: 1}
        actions: {warning: "look at {name}"}
        final_actions:
          - slack: {url_env: NO_SUCH_HOOK}
        columns:
          x:
            - {at_least: 1, name: one}
            - {at_least: 2, actions: {warning: [its own]}}
    """)
    done = cli("check", suite, "--url", db.target, "--format", "json")
    said = [line for line in done.stderr.splitlines() if not line.startswith("running: ")]  # a slow run's progress
    assert (done.exit_code, said) == (3, ["look at one", "its own"])
    problems = json.loads(done.stdout)["runs"][0]["problems"]
    assert problems == ["the final action Slack failed: the environment variable NO_SUCH_HOOK is not set"]


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ("error:\n    - slack:\n        timout: 3", r"s.yml:5: Slack has no setting 'timout'; did you mean 'timeout'"),
        ("error: [fine]\n  critical: {mail: {}}", r"s.yml:4: unknown notifier 'mail'; did you mean 'email'"),
        ("highest_only: no", r"s.yml:3: highest_only is true or false"),
    ],
)
def test_a_mistake_in_a_files_actions_is_found_on_loading_with_its_line(tmp_path, actions, cause):
    (suite := tmp_path / "s.yml").write_text(f"columns: {{x: [not_null]}}\nactions:\n  {actions}")
    with pytest.raises(insitu.SuiteError, match=cause):
        insitu.load_suite(suite)


def test_the_pipeline_may_be_stopped_without_a_word():
    def stop():
        raise insitu.StopPipeline

    suite = insitu.Suite("s", [insitu.row_count()], table="SELECT 1 AS x", final_actions=[stop])
    with pytest.raises(insitu.StopPipeline):
        insitu.validate(suite, "duckdb://")
