"""Formats of text, against the standard library's own readers."""

import ipaddress
import json
import random
import uuid
from datetime import date, datetime

import pytest

from insitu import col

x = col("x")
MOMENTS = ["2000-02-29T23:59:59+01:00", "1904-02-29T00:00:00Z", "2023-03-31T11:01:01Z", "2021-11-30T05:00:00-05:30"]
DOCUMENTS = ['{"a":[1,2,{"b":null}],"c":"x\\n"}', "[[],{},[1e5,-0.5]]", '"\\ud800"', "[NaN, -Infinity]", " 1e999 "]
DOCUMENTS += ['{"a":{"a":1,"a":"\\u0000é"}}', "[1,]", "[" * 60 + "]" * 60, '{"a":1,"b":true}', ""]
DOCUMENTS += ['["\\NaN"]', '{"NaN":Infinity}', "[-NaN]", "[1NaN]", "{NaN:1}", "nan"]
ADDRESSES = ["1:2:3:4:5:6:7:8", "::1", "1::", "1:2::3:4.5.6.7", "1:2:3:4:5:6:7::", "10.0.255.1", "::2:3:4:5:6:7:8"]


def near_misses(seeds, alphabet, count=400):
    chance = random.Random(0)
    for text in chance.choices(seeds, k=count):
        for _ in range(chance.choice([0, 1, 1, 2])):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(["", *alphabet]) + text[at + chance.randrange(2) :]
        yield text


def assert_agrees(db, check, texts, read):
    def refuses(text):
        try:
            read(text)
        except ValueError:
            return True
        return False

    texts = list(texts)
    db.column("text", [*texts, None])
    wanted = [text for text in texts if refuses(text)]
    assert 0 < len(wanted) < len(texts)
    assert [texts[n] for n in db.failing(check)] == wanted


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
@pytest.mark.parametrize("format", ["%Y%m%d", "%d/%m/%y", "%b %d, %Y %I:%M %p", "%Y-%m-%dT%H:%M:%S.%f%z"])
def test_strftime_agrees_with_strptime(db, format):
    texts = near_misses([datetime.fromisoformat(moment).strftime(format) for moment in MOMENTS], "01234569 :")
    assert_agrees(db, x.strftime(format), texts, lambda text: datetime.strptime(text, format))


def test_json_agrees_with_python(db):
    assert_agrees(db, x.json(), near_misses(DOCUMENTS, '{}[],:"\\ 1a\t', 1500), json.loads)


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_ip_addresses_agree_with_python(db):
    assert_agrees(db, x.format("ip"), near_misses(ADDRESSES, "01:.f"), ipaddress.ip_address)


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_uuids_agree_with_python(db):
    def read(text):
        if str(uuid.UUID(text)) != text.lower():
            raise ValueError

    assert_agrees(db, x.format("uuid"), near_misses(["123e4567-E89B-12d3-a456-426614174000"], "0f-gé"), read)


def test_iso_dates_are_real_days(db):
    days = [
        f"{y}-{m:02}-{d:02}" for y in ("0000", 1900, 2000, 2023, 2024) for m in range(14) for d in (0, 28, 29, 30, 31)
    ]
    others = ["2024-1-1", "2024-01-1 ", " 2024-01-01", "2024/01/01", "infinity", "0001-01-01", "12024-01-01"]
    assert_agrees(db, x.format("date"), [*days, *others], date.fromisoformat)


def test_named_formats(db):
    good_and_bad = {
        "email": (["a@b.co", "o'hara+x.y@a-b.example.org", "zoë@müller.de"], ["a@b", "a b@c.d", "a..b@c.d", "a@-b.c"]),
        "uuid": (["00000000-0000-4000-8000-00000000000A"], ["0" * 32, "00000000-0000-4000-8000-00000000000a\n"]),
        "url": (["https://a.io", "ftp://u:p@[::1]:21/a?b#c"], ["a.io", "http://", "http://a b", "http://a:b"]),
        "time": (["23:59", "00:00:00.123"], ["24:00", "1:00"]),
        "timestamp": (["2024-02-29T10:00:00Z", "2024-02-29 10:00+01:00"], ["2023-02-29T10:00", "2024-02-29"]),
    }
    rows = [(name, text, text in bad) for name, (good, bad) in good_and_bad.items() for text in good + bad]
    db.table("t", "id integer, kind text, x text", [(n, name, text) for n, (name, text, _) in enumerate(rows)])
    run = db.validate(*(x.format(name, where=col("kind").equals(name)) for name in good_and_bad))
    assert [n for result in run for n in db.failing_ids(result)] == [n for n, row in enumerate(rows) if row[2]]


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_an_unknown_format_is_named(db):
    db.column("text", ["a"])
    first, second = db.validate(x.format("emial"), x.strftime("%Y-%q"))
    assert "did you mean 'email'" in first.diagnostics[0]
    assert "'%q'" in second.diagnostics[0]
