#!/bin/sh
# with-browser.sh [--firefox] COMMAND...: runs the command with CHROMIUM naming a browser, or with
# Playwright's own one installed; and, if asked, with FIREFOX naming one too.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

on_path() {
  command -v chromium || command -v google-chrome || command -v chromium-browser
}

firefox_on_path() {
  PATH=$cache/firefox/bin:$PATH:/Applications/Firefox.app/Contents/MacOS
  command -v firefox-esr || command -v firefox
}

# Debian packages both browsers. Ubuntu has only snaps.
is_debian() {
  grep -qsx ID=debian /etc/os-release
}

CHROMIUM=${CHROMIUM:-$(on_path || true)}
if [ -z "$CHROMIUM" ] && is_debian && from_system chromium; then
  CHROMIUM=$(on_path)
elif [ -z "$CHROMIUM" ]; then
  npx playwright install --with-deps chromium ||
    fail "install Chromium or Chrome, set CHROMIUM to its path, and try again"
fi
export CHROMIUM

if [ "$1" = --firefox ]; then
  shift
  FIREFOX=${FIREFOX:-$(firefox_on_path || true)}
  if [ -z "$FIREFOX" ]; then
    { is_debian && from_system firefox-esr; } || from_conda_forge firefox firefox gtk3 alsa-lib dbus ||
      fail "install Firefox, set FIREFOX to its path, and try again"
    FIREFOX=$(firefox_on_path)
  fi
  export FIREFOX
fi

exec "$@"
