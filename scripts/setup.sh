# Sourced by the other scripts, from the project's root. Needs only Python 3.11 or later ($PYTHON, or python3).

# Nothing that the scripts run may call home.
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true AWS_EC2_METADATA_DISABLED=true GX_ANALYTICS_ENABLED=false
export SODA_CORE_TELEMETRY_ENABLED=false SCARF_ANALYTICS=false DO_NOT_TRACK=1 SPARK_LOCAL_IP=127.0.0.1

ensure_uv() {
  PYTHON=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable) if sys.version_info >= (3, 11) else sys.exit("insitu needs Python 3.11 or later: set PYTHON to one")')
  UV=$PWD/.tools/bin/uv
  if ! "$UV" --version >/dev/null 2>&1; then
    "$PYTHON" -m venv --clear .tools
    .tools/bin/python -m pip install --quiet --disable-pip-version-check 'uv>=0.8'
  fi
}

# environment DIR ARGUMENTS...: installs into DIR, unless it already holds just that, and puts it first on the PATH.
environment() {
  local folder=$PWD/$1 wanted
  shift
  wanted=$({ echo "$PWD ${PYTHON:-} $*"; cat pyproject.toml requirements.lock; } | cksum)
  if [ "$(cat "$folder/installed" 2>/dev/null)" != "$wanted" ]; then
    echo "Setting up ${folder#"$PWD"/} ..." >&2
    (
      ensure_uv
      "$UV" venv --quiet --allow-existing --python "$PYTHON" "$folder"
      "$UV" pip install --quiet --compile-bytecode --python "$folder" "$@"
      "$folder/bin/python" -m compileall -q src
    )
    echo "$wanted" >"$folder/installed"
  fi
  export PATH=$folder/bin:$PATH
}

development_environment() {
  environment .venv --requirements requirements.lock --editable .
}
