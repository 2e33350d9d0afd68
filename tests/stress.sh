#!/usr/bin/env bash
# The full stress test: a million episodes across the shipped worlds. Usage: tests/stress.sh CONSA
set -euo pipefail
status=0
while read -r world runs _; do
  printf '%s ' "$world"
  "$1" stress "$world" --runs "$runs" --json || status=1
done < <(grep -v '^#' "$(dirname "$0")/stress-runs.txt")
exit $status
