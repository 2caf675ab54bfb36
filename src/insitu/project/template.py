"""The insitu.yml of a new project."""

import re

from insitu.drafting.document import as_yaml
from insitu.model.errors import without_passwords

SUITES = "checks"
URL_VARIABLE = "INSITU_URL"


def holds_secret(url: str) -> bool:
    return without_passwords(url) != url or bool(re.search(r"(?i)[?&;]\w*(pass|pwd|secret|token|key)\w*=", url))


def project_text(env: str, url: str, schema: str) -> str:
    return f"""\
suites: {SUITES}
default_env: {as_yaml(env)}
envs:
  {as_yaml(env)}:
    url: {f"${{env.{URL_VARIABLE}}}" if holds_secret(url) else as_yaml(url)}
    vars: {{schema: {as_yaml(schema)}}}
    # history: history.db  # keeps each run, for trends and for telling owners only what is new
  # Another environment runs the same suites, with `insitu check --env NAME`.
  # {"staging" if env == "prod" else "prod"}:
  #   url: ${{env.OTHER_URL}}
  #   vars: {{schema: analytics}}
"""
