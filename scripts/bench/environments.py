"""Each peer gets an environment of its own, since their requirements conflict."""

import subprocess
import sys
from pathlib import Path

REQUIREMENTS = {
    "soda": ["soda-postgres", "soda-duckdb"],
    "gx": ["great-expectations[postgresql]"],
    "gx-spark": ["great-expectations", "pyspark>=4.3,<4.4"],
    "pointblank": ["pointblank[pl]", "ibis-framework[duckdb,postgres]", "psycopg[binary]", "importlib_resources"],
    "tpchgen": ["tpchgen-cli"],
}


def environment(folder: Path, tool: str) -> Path:
    """The Python that runs this tool, installed on first use."""
    if tool == "insitu":
        return Path(sys.executable)
    home = folder / tool
    if not (home / "installed").exists():
        subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, home], check=True)
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", home]
        subprocess.run([*install, *REQUIREMENTS[tool]], check=True)
        (home / "installed").touch()
    return home / "bin/python"


def version(folder: Path, tool: str, package: str) -> str:
    ask = f"import importlib.metadata; print(importlib.metadata.version({package!r}))"
    return subprocess.check_output([environment(folder, tool), "-c", ask], text=True).strip()
