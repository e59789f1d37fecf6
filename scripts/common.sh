# shellcheck shell=sh
# Shared by the set-up scripts. What they install goes in one cache folder, which clones share.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/priorwise

have() {
  command -v "$1" >/dev/null
}

fail() {
  echo "priorwise: $*" >&2
  exit 1
}

# from_conda_forge FOLDER PACKAGE...: fails if there is no conda client, or it has no such package.
from_conda_forge() {
  folder=$cache/$1
  shift
  if [ -d "$folder/conda-meta" ]; then verb=install; else verb=create; fi
  for client in micromamba mamba conda; do
    if have $client; then
      $client $verb --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
      return
    fi
  done
  return 1
}

# from_system PACKAGE: through apt or Homebrew.
from_system() {
  if have apt-get; then
    if [ "$(id -u)" = 0 ]; then as_root='env'; else as_root='sudo'; fi
    $as_root apt-get update -qq >&2 &&
      $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$1" >&2
  else
    have brew && brew install "$1" >&2
  fi
}
