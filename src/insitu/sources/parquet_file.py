"""Parquet as a relation: one file, or else all that a pattern matches, with the columns of any key=value folders."""

import glob
import os
from pathlib import Path

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.model import CheckError
from insitu.sources.file_sql import reader


def relation(driver: Driver, label: str, path: Path) -> Relation:
    if os.path.isfile(path):  # noqa: PTH113  (Path's own raises on a name that is too long)
        source = reader("read_parquet", path)
    elif glob.glob(str(path), recursive=True):  # noqa: PTH207
        source = reader("read_parquet", path, literally=False, union_by_name=True, hive_partitioning=None)
    else:
        raise CheckError(f"there is no file {path}")
    return Relation(label, source.alias, source, driver.describe(source), in_order=True)


def translate_error(message: str) -> CheckError | None:
    is_not_parquet = message.startswith("No magic bytes found") or "too small to be a Parquet file" in message
    return CheckError(message) if is_not_parquet else None
