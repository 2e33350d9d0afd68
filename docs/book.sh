#!/usr/bin/env bash
# Builds the manual as a site with search, and checks its links: docs/book.sh [FOLDER]
# It needs mdbook and lychee. The site goes into target/book, unless a folder is named.
set -euo pipefail
site=$(realpath -m "${1:-$(dirname "$0")/../target/book}")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The pages link to worlds and examples, so the book has the repository's own layout.
mkdir "$scratch/src"
cp -r --parents README.md CHANGELOG.md LICENSE-* config crates/soccer/recordings docs examples worlds "$scratch/src"
cp docs/book.toml "$scratch"
sed 's|](|](docs/|; s|docs/\.\./||' docs/SUMMARY.md >"$scratch/src/SUMMARY.md"
mdbook build "$scratch" --dest-dir "$site"
find "$site" -name '*.html' ! -name 404.html -print0 | xargs -0 lychee --offline --include-fragments --no-progress
