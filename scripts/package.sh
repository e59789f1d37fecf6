#!/bin/sh
# package.sh [FOLDER]: archives dist/ and the licences, by default into target/, and prints where.
set -eu
cd "$(dirname "$0")/.."

name=priorwise-$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)-site
archive=${1:-target}/$name.tar.gz
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

cp -R dist "$staging/$name"
cp LICENSE-* "$staging/$name"
# A web server seldom runs as the user who unpacks it.
chmod -R a+rX "$staging/$name"
tar -czf "$archive" -C "$staging" "$name"
echo "$archive"
