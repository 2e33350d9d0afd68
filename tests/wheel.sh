#!/usr/bin/env bash
# Installs the Python package as users do, and tests it: tests/wheel.sh PATH_TO_CONSA
# To save time it is not optimised, unless PROFILE=release.
set -euo pipefail
CONSA=$(realpath "$1")
cd "$(dirname "$0")/.."
root=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CONSA PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1
export MATURIN_PEP517_ARGS="--profile ${PROFILE:-dev}"

python3 -m venv "$scratch/venv"
bin=$scratch/venv/bin
"$bin/pip" wheel --no-deps --wheel-dir "$scratch" .

# The wheel is installed, and runs in an empty folder, with no Rust on the path.
mkdir "$scratch/empty"
(
  cd "$scratch/empty"
  expected=$("$CONSA" run battlefield --json)
  PATH=$bin pip install "$scratch"/consa-*-abi3-*.whl
  [ "$(PATH=$bin consa run battlefield --json)" = "$expected" ]
)

"$bin/pip" install mesa networkx mpe2 mypy optuna pandas polars pytest
"$bin/pytest" --quiet -p no:cacheprovider tests/python
git ls-files -z '*.py' '*.pyi' ':!tests' | xargs -0 "$bin/mypy" --cache-dir "$scratch/mypy"
(cd "$scratch/empty" && "$bin/python" -m mypy.stubtest --mypy-config-file "$root/pyproject.toml" consa._core)
