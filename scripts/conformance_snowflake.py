"""Runs a folder of conformance cases on Snowflake's emulator, or on the account in INSITU_TEST_SNOWFLAKE_URL.

    python scripts/conformance_snowflake.py FOLDER [TEXT IN THE CASE'S ID]

The folder's own run.py judges each answer. Its tables are set up as they are written for Postgres, but cases that
hold SQL of their own get tables with unquoted names, which Snowflake folds as it folds that SQL.
"""

import json
import os
import re
import runpy
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

os.environ.update(SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true", AWS_EC2_METADATA_DISABLED="true")
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from engines import snowflake
from snowflake.connector import ProgrammingError


def run_group(judge, account, statements, cases):
    """Yields the outcome of each of the cases that share one set-up."""
    with snowflake.database(account, None) as db:
        try:
            for statement in statements:
                db.sql(statement)
        except ProgrammingError as error:
            yield from ((case, "cannot be set up", [error.raw_msg]) for case in cases)
            return
        client = SimpleNamespace(execute=lambda query: SimpleNamespace(fetchall=lambda: db.paste(query)))
        for case in cases:
            try:
                problems = judge(case, db.target, lambda: nullcontext(client))
            except Exception as error:
                problems = [f"raised {error!r}"]
            yield case, "differs", problems


def main(folder, wanted=""):
    runner = runpy.run_path(str(Path(folder, "run.py")))
    lines = [line for file in sorted(Path(folder).glob("*.jsonl")) for line in file.read_text().split("\n") if line]
    cases = [case for case in map(json.loads, lines) if wanted in case["id"]]
    shared, quoted = [case for case in cases if "setup" not in case], list(runner["table_statements"]())
    with_sql = [case for case in shared if "select" in json.dumps(case).lower()]
    named = [sql for sql in quoted if sql.split('"')[1] in json.dumps(with_sql)]
    groups = [(quoted, [case for case in shared if case not in with_sql])]
    groups += [([re.sub(r'"([a-z]\w*)"(?= )', r"\1", sql) for sql in named], with_sql)]
    groups += [(case["setup"]["postgresql"], [case]) for case in cases if "setup" in case]
    agreed = 0
    with snowflake.server() as account:
        for statements, own in filter(lambda group: group[1], groups):
            for case, verdict, problems in run_group(runner["check"], account, statements, own):
                agreed += not problems
                for problem in problems:
                    print(" ".join(f"{case['id']} {verdict}: {problem}".split())[:400], flush=True)
    print(f"snowflake: {agreed} of {len(cases)} cases agree")
    return int(not cases or agreed < len(cases))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
