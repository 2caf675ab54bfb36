"""A dbt project's own files: the connection in profiles.yml, and the settings in dbt_project.yml."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import URL

from insitu.dialects.dbt_adapters import ADAPTERS
from insitu.formats.place import mapping
from insitu.model import SuiteError, did_you_mean
from insitu.model.settings import as_tuple

_PROJECT_FILE = "dbt_project.yml"
_TEST_WARNING = "LogTestResult"  # dbt's name for the event
_TRUE = ("1", "true", "t", "yes", "y", "on")


def project_folder(manifest: Path) -> Path | None:
    """The nearest folder above the manifest that holds a dbt project, or else the working folder if that does."""
    folders = [*manifest.absolute().parents, Path.cwd()]
    return next((folder for folder in folders if (folder / _PROJECT_FILE).is_file()), None)


def project_variable(manifest: Path, name: str) -> Any:
    return _project_section(manifest, "vars").get(name)


def warnings_fail(manifest: Path | None) -> bool:
    """Whether the project's flags, or dbt's environment variables, make a test that would warn fail."""
    from insitu.formats.documents import read_text

    flags = _project_section(manifest, "flags") if manifest else {}

    def flag(name: str) -> Any:
        text = _environment_setting(name)
        return read_text(text) if text else flags.get(name)

    if str(flag("warn_error")).lower() in _TRUE:
        return True
    options = mapping(flag("warn_error_options"), "dbt's flag warn_error_options")

    def listed(*keys: str) -> set[str]:
        return {str(event) for key in keys for event in as_tuple(options.get(key))}

    is_exempt = _TEST_WARNING in listed("warn", "exclude", "silence")
    return bool(listed("error", "include") & {"all", "*", _TEST_WARNING}) and not is_exempt


def _environment_setting(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name.upper()}") or os.environ.get(f"DBT_{name.upper()}")


def _project_section(manifest: Path, key: str) -> Mapping[str, Any]:
    folder = project_folder(manifest)
    return mapping(_read_mapping(folder / _PROJECT_FILE).get(key), key) if folder else {}


def profile_url(manifest: Path, target: str | None = None, profiles_dir: str | os.PathLike[str] | None = None) -> URL:
    """The URL of the database that dbt would use, found by dbt's rules and environment variables."""
    folder = project_folder(manifest)
    if folder is None:
        raise SuiteError(f"there is no {_PROJECT_FILE} above {manifest} to name a profile: give --url")
    given = profiles_dir or _environment_setting("profiles_dir")
    folders = [Path(given).expanduser()] if given else [folder, Path.home() / ".dbt"]
    path = next((place / "profiles.yml" for place in folders if (place / "profiles.yml").is_file()), None)
    if path is None:
        raise SuiteError(f"there is no profiles.yml in {' or '.join(map(str, folders))}: give --profiles-dir or --url")
    profiles, project = _read_mapping(path), _read_mapping(folder / _PROJECT_FILE)
    try:
        name = _environment_setting("profile") or _render_jinja("profile", project.get("profile"))
        profile = _named_entry(profiles, name, "profile")
        target = target or _environment_setting("target") or _render_jinja("target", profile.get("target", "default"))
        output = _named_entry(mapping(profile.get("outputs"), "outputs"), target, "target")
        return _url_of_target({key: _render_jinja(key, value) for key, value in output.items()}, str(target), folder)
    except SuiteError as error:
        raise SuiteError(f"{path}: {error}") from None


def _url_of_target(output: Mapping[str, Any], target: str, folder: Path) -> URL:
    adapter = ADAPTERS.get(str(output.get("type")))
    try:
        if adapter is None or adapter.url is None:
            raise ValueError(f"its type is {output.get('type')!r}")
        return adapter.url(output, folder)
    except (ValueError, KeyError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise SuiteError(f"cannot connect by the target {target!r}, as {cause}: give --url") from None


def _named_entry(entries: Mapping[str, Any], name: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(entries.get(str(name)), Mapping):
        hint = did_you_mean(name, entries) or f"; there are {', '.join(entries) or 'none'}"
        raise SuiteError(f"there is no {what} {name!r}{hint}")
    return mapping(entries[str(name)], what)


def _read_mapping(path: Path) -> Mapping[str, Any]:
    from insitu.formats.documents import read_document

    document = read_document(path, last_key_wins=True)  # as in dbt
    if not isinstance(document, Mapping):
        raise SuiteError(f"{path}: the file must be a mapping")
    return document


def _render_jinja(key: str, value: Any) -> Any:
    """Fills in `env_var`. No message quotes the value, which may be a password."""
    if not isinstance(value, str) or not ("{{" in value or "{%" in value):
        return value
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    jinja = SandboxedEnvironment(undefined=StrictUndefined, finalize=lambda value: "" if value is None else value)
    jinja.filters.update(dict.fromkeys(("as_number", "as_bool", "as_text", "as_native"), str))
    try:
        return jinja.from_string(value).render(env_var=_env_var, var=lambda name, default: default)
    except (TemplateError, TypeError):
        raise SuiteError(f"cannot render the Jinja in {key}: only env_var and filters are known") from None


def _env_var(name: str, default: Any = None) -> Any:
    if name not in os.environ and default is None:
        raise SuiteError(f"the environment variable {name} is not set")
    return os.environ.get(name, default)
