#!/bin/sh
# Runs a command with Rust for wasm32, Trunk, wasm-bindgen, wasm-split and wasm-opt, installing any
# that are missing: by rustup and cargo where that works, and from conda-forge where it does not.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

target=wasm32-unknown-unknown
rust=1.96.0
trunk=0.21.14
split=0.2.4
# The tool must match the crate exactly.
bindgen=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
PATH=$cache/toolchain/bin:$cache/cargo/bin:$PATH

if ! { have rustc && [ -d "$(rustc --print target-libdir --target $target)" ]; }; then
  { have rustup && rustup target add $target && rustup component add clippy rustfmt; } ||
    from_conda_forge toolchain "rust=$rust" "rust-std-$target=$rust" "trunk=$trunk" binaryen ||
    fail "install Rust with rustup, or install micromamba, and try again"
fi

# Unoptimised builds of these tools take a fraction of the time, and are fast enough.
have trunk || cargo install --locked --debug --root "$cache/cargo" "trunk@$trunk" ||
  from_conda_forge toolchain "trunk=$trunk" || fail "install Trunk and try again"

if ! have wasm-bindgen || [ "$(wasm-bindgen --version)" != "wasm-bindgen $bindgen" ]; then
  cargo install --locked --force --debug --root "$cache/cargo" --bin wasm-bindgen \
    "wasm-bindgen-cli@$bindgen"
fi

have wasm-split-cli || cargo install --locked --debug --root "$cache/cargo" --features build-binary \
  "wasm_split_cli_support@$split"

# Where there is no conda client, Trunk downloads wasm-opt itself.
have wasm-opt || from_conda_forge toolchain binaryen || true

exec "$@"
