#!/usr/bin/env bash
# consa against its peers, side by side. It needs Rust, Python and Debian, and installs the rest.
# Usage: benches/peers/run.sh [PASSES]. CONSA may name a binary that is built already.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=${CARGO_TARGET_DIR:-$PWD/target}/peers

# krABMaga's plotting library links to fontconfig.
if ! command -v swipl >/dev/null || ! pkg-config --exists fontconfig; then
  as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
  as_root apt-get update -qq
  as_root apt-get install -qq -y swi-prolog-core pkg-config libfontconfig-dev >&2
fi
python3 -m venv "$home/venv"
"$home/venv/bin/pip" install --quiet --disable-pip-version-check agentspeak==0.2.2
cargo build --quiet --release --manifest-path benches/peers/crowd/Cargo.toml --target-dir "$home"
[ -n "${CONSA:-}" ] || cargo build --quiet --release
"$home/venv/bin/python" benches/peers/compare.py "${CONSA:-$home/../release/consa}" "$home/release/crowd-peer" "${1:-3}"
