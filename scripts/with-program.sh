#!/bin/sh
# with-program.sh PROGRAM COMMAND...: runs the command with npm, shellcheck or hyperfine on PATH.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

program=$1
shift
PATH=$PATH:$cache/programs/bin

if ! have "$program"; then
  if [ "$program" = npm ]; then package=nodejs; else package=$program; fi
  from_conda_forge programs "$package" || from_system "$program" ||
    fail "install $program and try again"
fi

exec "$@"
