"""Each notifier, against a server on loopback."""

import json
import logging
import os
import socket
import ssl
import subprocess
import sys
import time
from dataclasses import replace
from email import message_from_bytes, policy
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import jsonschema
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from engines import free_port
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

import insitu
from insitu import Actions, Email, OpenTelemetry, Slack, Teams, Webhook, col

x, word = col("x"), col("word")
ADDRESSES = {"to": ["data@example.com", "ops@example.com"], "sender": "insitu@example.com", "host": "127.0.0.1"}
# Each would show a cell: as a sample, an observed value, a segment, and in the engine's error.
TELLTALE = (
    word.in_(["a"]),
    word.max(max="a"),
    x.at_least(3, segment_by="word"),
    insitu.expect("cast", "CAST(word AS integer) > 0"),
)


def shape(*optional, **keys):
    """The schema of an object with these keys and no others. A key's schema may be its one value."""
    properties = {key: rule if isinstance(rule, dict) else {"const": rule} for key, rule in keys.items()}
    return {
        "properties": properties | {key: {} for key in optional},
        "required": list(keys),
        "additionalProperties": False,
    }


def array(item, most):
    return {"type": "array", "items": item, "minItems": 1, "maxItems": most}


def string(longest):
    return {"type": "string", "minLength": 1, "maxLength": longest}


# From Slack's reference of blocks, and Microsoft's of the Teams webhook and of Adaptive Cards.
SLACK_BLOCKS = [
    shape(type="header", text=shape("emoji", type="plain_text", text=string(150))),
    shape(type="section", text=shape("emoji", type="plain_text", text=string(3000))),
    shape(type="context", elements=array(shape("emoji", type="plain_text", text=string(3000)), 10)),
]
SLACK = shape("mrkdwn", text=string(40_000), blocks=array({"anyOf": SLACK_BLOCKS}, 50))
TEXT_RUN = shape("weight", "size", "isSubtle", type="TextRun", text=string(28_000))
CARD_BODY = array(shape(type="RichTextBlock", inlines=array(TEXT_RUN, 100)), 100)
CARD = shape("$schema", type="AdaptiveCard", version={"enum": ["1.2", "1.3", "1.4", "1.5"]}, body=CARD_BODY)
ATTACHMENT = shape(contentType="application/vnd.microsoft.card.adaptive", contentUrl=None, content=CARD)
TEAMS = shape(type="message", attachments=array(ATTACHMENT, 1))


def vendors_status(path, body):
    if path.startswith("/services/"):
        return 200 if jsonschema.Draft202012Validator(SLACK).is_valid(json.loads(body)) else 400
    if path.startswith("/workflows/"):
        is_card = jsonschema.Draft202012Validator(TEAMS).is_valid(json.loads(body))
        return 413 if len(body) > 28_000 else 202 if is_card else 400
    return 200


@pytest.fixture
def web(monkeypatch):
    """Keeps each request, and answers with the next of `replies` or else as the vendor would."""
    seen = SimpleNamespace(requests=[], replies=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            seen.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body, time=time.time()))
            status, headers = seen.replies.pop(0) if seen.replies else (vendors_status(self.path, body), {})
            self.send_response(status)
            for header in {"Content-Length": "0", **headers}.items():
                self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        seen.url = f"http://127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.startswith("OTEL_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("SLACK_WEBHOOK_URL", f"{seen.url}/services/hunter2")
        monkeypatch.setenv("TEAMS_WEBHOOK_URL", f"{seen.url}/workflows/hunter2")
        monkeypatch.setenv("INSITU_WEBHOOK_URL", f"{seen.url}/hooks/hunter2")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", seen.url)
        yield seen
        server.shutdown()


@pytest.fixture
def silent_port():
    """Accepts a connection and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "loopback.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=loopback"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return path


@pytest.fixture
def smtp(certificate):
    """Starts a mail server with the given security, and gives its port and its inbox."""
    inbox, servers = [], []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            inbox.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
            return "250 OK"

    def start(security):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate)
        port = free_port()
        options = {"starttls": {"tls_context": context}, "tls": {"ssl_context": context, "auth_require_tls": False}}
        server = Controller(
            Handler(),
            hostname="127.0.0.1",
            port=port,
            server_hostname="loopback",
            authenticator=lambda *asked: AuthResult(success=asked[-1].password == b"hunter2", handled=False),
            **options.get(security, {}),
        )
        server.start()
        servers.append(server)
        return port, inbox

    yield start
    for server in servers:
        server.stop()


def slack_texts(request):
    blocks = json.loads(request.body)["blocks"]
    return [block.get("text") or block["elements"][0] for block in blocks]


def test_slack_sends_one_message_for_all_the_checks_that_set_it_off(validate, web):
    checks = x.at_least(1, name="mild"), x.at_least(20, name="bad"), col("xx").not_null(name="typo")
    run = validate(*checks, thresholds=(1, 10), actions=Actions(error=Slack()))
    [request] = web.requests
    header, verdict, typo, bad, _ = (text["text"] for text in slack_texts(request))
    assert (run.problems, request.path, header) == ((), "/services/hunter2", "Failed: numbers on t")
    assert verdict.startswith("2 of 3 checks failed")
    assert typo.startswith("ERRORED  typo\n")
    assert "did you mean 'x'" in typo
    assert bad == "ERROR  bad\nx is at least 20: 20 of 100 rows failed (20%)"


def test_a_passing_run_sets_off_only_a_final_notifier(validate, web):
    validate(x.not_null(), actions=Actions(warning=Webhook()), final_actions={"slack": None})
    assert [json.loads(request.body)["text"] for request in web.requests] == ["Passed: numbers on t"]


def test_a_notifier_can_be_called_from_an_action(validate, web):
    validate(x.at_least(1), x.at_least(2), actions=Actions(error=lambda event: event.step == 2 and Webhook()(event)))
    assert [[check["step"] for check in json.loads(request.body)["checks"]] for request in web.requests] == [[2]]


def test_slack_stays_within_its_limits_and_shows_names_as_text(validate, web):
    name = "<!channel> *a* :fire: <http://127.0.0.1|here> & " * 200
    validate(*(x.at_least(n, name=f"{n}{name}") for n in range(1, 80)), name=name, final_actions=Slack())
    [request] = web.requests
    texts = slack_texts(request)
    assert b"<" not in request.body
    assert json.loads(request.body)["mrkdwn"] is False
    assert {(text["type"], text["emoji"]) for text in texts} == {("plain_text", False)}
    assert len(texts) <= 50
    assert len(texts[0]["text"]) <= 150
    assert all(0 < len(text["text"]) <= 3000 for text in texts)
    assert texts[-2]["text"] == "And 59 more checks."


@pytest.mark.parametrize("name", ["[a](http://127.0.0.1) <at>all</at>", "😀" * 900])
def test_teams_gets_a_card_of_plain_text_within_its_limit(validate, web, name):
    run = validate(*(x.at_least(n, name=f"{n}{name}") for n in range(1, 40)), name=name, final_actions={"teams": None})
    [request] = web.requests
    blocks = json.loads(request.body)["attachments"][0]["content"]["body"]
    title, verdict, worst, *_ = (block["inlines"][0]["text"] for block in blocks)
    assert (run.problems, verdict[:8]) == ((), "39 of 39")
    assert title.startswith(f"Failed: {name[:20]}")
    assert worst.startswith(f"ERROR  39{name[:20]}")


@pytest.mark.parametrize("notifier", [Slack(), Teams(), Webhook()])
def test_a_runs_notices_are_sent(validate, web, notifier):
    run = replace(validate(x.not_null()), notices=("Row security applies.",))
    notifier.notify(run, run.results)
    assert b"Row security applies." in web.requests[0].body


@pytest.mark.parametrize(("notifier", "as_date"), [(Teams(), False), (Slack(), True), (OpenTelemetry(), False)])
def test_the_wait_is_what_the_server_asks_for(validate, web, notifier, as_date):
    run, until = validate(x.not_null()), int(time.time()) + 3
    web.replies.append((429, {"Retry-After": formatdate(until, usegmt=True) if as_date else "2"}))
    notifier.notify(run, run.results)
    first, second = web.requests
    assert second.time >= (until if as_date else first.time + 2) - 0.05


def test_a_webhook_gets_counts_and_a_token(validate, web, monkeypatch):
    monkeypatch.setenv("HOOK_TOKEN", "sesame")
    run = validate(x.not_null(), x.at_least(3, name="few"), final_actions=Webhook(token_env="HOOK_TOKEN"))
    [request] = web.requests
    sent = json.loads(request.body)
    assert (request.headers["Authorization"], request.headers["Content-Type"]) == ("Bearer sesame", "application/json")
    assert (sent["run_id"], sent["success"], sent["counts"]) == (run.id, False, {"error": 1, "passed": 1})
    assert [(check["name"], check["n_failed"], check["severity"]) for check in sent["checks"]] == [("few", 3, "error")]


@pytest.mark.parametrize("notifier", [Slack(), Teams(), Webhook(), OpenTelemetry()])
def test_no_row_value_is_posted(validate, web, notifier):
    run = validate(*TELLTALE, final_actions=notifier)
    assert "private-" in run["cast"].diagnostics[0]
    assert b"cast" in web.requests[0].body
    assert b"private-" not in web.requests[0].body


def test_people_hear_of_a_run_that_could_not_finish(validate, web):
    with pytest.raises(insitu.DatabaseError):
        validate(x.not_null(), x.unique(), table="gone", actions=Actions(critical=Slack()))
    [request] = web.requests
    assert json.loads(request.body)["text"] == "Incomplete: numbers on gone"
    assert b"could not be read" in request.body


@pytest.mark.parametrize(
    ("replies", "tries", "problem"),
    [
        ([(429, {"Retry-After": "0"}), (503, {"Retry-After": "0"})], 3, None),
        ([(429, {"Retry-After": "0"})] * 3, 3, "status 429"),
        ([(429, {"Retry-After": "3600"})], 1, "status 429"),
        ([(400, {})], 1, "status 400"),
        ([(302, {"Location": "/elsewhere"})], 1, "status 302"),
    ],
)
def test_only_a_busy_server_is_tried_again(validate, web, caplog, replies, tries, problem):
    web.replies += replies
    with caplog.at_level(logging.DEBUG):
        run = validate(x.not_null(), final_actions=Slack())
    assert len(web.requests) == tries
    assert [problem in text for text in run.problems] == ([True] if problem else [])
    assert "hunter2" not in run.to_json() + caplog.text


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://127.0.0.1:{port}/hunter2", "timed out"),
        ("http://127.0.0.1:{port}/hunter2 b", "does not allow"),
        ("hooks/hunter2", "starts with https://"),
        ("", "is not set"),
    ],
)
def test_a_url_that_does_not_work_is_a_problem_and_is_not_shown(validate, web, monkeypatch, silent_port, url, cause):
    monkeypatch.setenv("CHANNEL", url.format(port=silent_port))
    [problem] = validate(x.not_null(), final_actions=Slack(url_env="CHANNEL", timeout=0.2)).problems
    assert cause in problem
    assert "hunter2" not in problem


def test_opentelemetry_exports_gauges(validate, web, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "api-key=sesame")
    run = validate(x.at_least(3, name="few"), col("xx").null(name="typo"), final_actions={"opentelemetry": {}})
    [request] = web.requests
    assert (run.problems, request.path, request.headers["api-key"]) == ((), "/v1/metrics", "sesame")
    [sent] = ExportMetricsServiceRequest.FromString(request.body).resource_metrics
    points = {
        (metric.name, label.value.string_value): point.as_int
        for metric in sent.scope_metrics[0].metrics
        for point in metric.gauge.data_points
        for label in point.attributes
    }
    assert (points["insitu.check.failed", "few"], points["insitu.check.evaluated", "few"]) == (3, 100)
    assert (points["insitu.check.success", "typo"], points["insitu.run.checks", "errored"]) == (0, 1)
    assert ("insitu.check.failed", "typo") not in points


def test_another_process_continues_the_same_series(validate, web, tmp_path):
    run = validate(x.not_null(), final_actions=OpenTelemetry())
    run.to_json(tmp_path / "run.json")
    program = "import insitu; run = insitu.load_run('run.json'); insitu.OpenTelemetry().notify(run, run.results)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    first, second = (ExportMetricsServiceRequest.FromString(each.body).resource_metrics[0] for each in web.requests)
    assert first.resource == second.resource
    assert [label.value.string_value for label in first.resource.attributes] == ["insitu"]


def test_a_collector_that_refuses_or_hangs_is_a_problem(validate, web, monkeypatch, silent_port):
    web.replies.append((400, {}))
    assert "did not accept" in validate(x.not_null(), final_actions=OpenTelemetry()).problems[0]
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{silent_port}")
    assert "did not accept" in validate(x.not_null(), final_actions=OpenTelemetry(timeout=0.2)).problems[0]


def test_email_is_plain_text_with_no_row_value_and_no_forged_header(validate, smtp):
    port, inbox = smtp("none")
    name = "é\r\nBcc: thief@example.com =?utf-8?q?=0ABcc:_thief@example.com?="
    run = validate(*TELLTALE, name=name, final_actions={"email": {**ADDRESSES, "port": port, "security": "none"}})
    [(recipients, message)] = inbox
    assert (run.problems, recipients, message["Bcc"]) == ((), ADDRESSES["to"], None)
    assert message["Subject"].startswith("[insitu] Failed: é\\r\\nBcc")
    assert message.get_content_type() == "text/plain"
    assert "100 of 100 rows failed" in message.get_content()
    assert "private-" not in message.get_content()


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_email_logs_in_only_to_a_server_that_it_trusts(validate, smtp, certificate, monkeypatch, security):
    port, inbox = smtp(security)
    email = Email(**ADDRESSES, port=port, security=security, username="me")
    monkeypatch.setenv("SMTP_PASSWORD", "hunter2")
    assert "CERTIFICATE_VERIFY_FAILED" in validate(x.not_null(), final_actions=email).problems[0]
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert validate(x.not_null(), final_actions=email).problems == ()
    monkeypatch.setenv("SMTP_PASSWORD", "hunter3")
    [problem] = validate(x.not_null(), final_actions=email).problems
    assert "535" in problem
    assert "hunter" not in problem
    assert len(inbox) == 1


def test_email_times_out_and_sends_no_password_in_the_clear(validate, silent_port):
    email = Email(**ADDRESSES, port=silent_port, timeout=0.2)
    assert "timed out" in validate(x.not_null(), final_actions=email).problems[0]
    with pytest.raises(insitu.SuiteError, match="to send a password"):
        Email(**ADDRESSES, security="none", username="me")
