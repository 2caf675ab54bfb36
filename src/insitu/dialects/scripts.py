"""The SQL files in an engine's package: `probes.sql` and `facts.sql`."""

from importlib.resources import files

from insitu.dialects.dialect import Dialect


def read_script(dialect: Dialect, name: str) -> list[tuple[str, str]]:
    """Each statement, after the first line of its comment. A statement ends with a semicolon and a blank line."""
    package = type(dialect).__module__.rpartition(".")[0]
    text = files(package).joinpath(name).read_text(encoding="utf-8")
    statements = []
    for block in text.strip().removesuffix(";").split(";\n\n"):
        lines = block.splitlines()
        sql = "\n".join(line for line in lines if not line.startswith("--"))
        statements.append((lines[0].removeprefix("-- "), sql))
    return statements
