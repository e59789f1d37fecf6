#!/bin/sh
# Runs a command with CHROMIUM naming a browser, or with Playwright's own one installed.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

on_path() {
  command -v chromium || command -v google-chrome || command -v chromium-browser
}

CHROMIUM=${CHROMIUM:-$(on_path || true)}
# Debian packages Chromium. Ubuntu has only a snap, so elsewhere Playwright fetches its own.
if [ -z "$CHROMIUM" ] && grep -qsx ID=debian /etc/os-release && from_system chromium; then
  CHROMIUM=$(on_path)
elif [ -z "$CHROMIUM" ]; then
  npx playwright install --with-deps chromium ||
    fail "install Chromium or Chrome, set CHROMIUM to its path, and try again"
fi

export CHROMIUM
exec "$@"
