#!/bin/sh
# Cuts the page that Trunk has staged in two: the first screen, and what src/ui/later.rs fetches.
set -eu

if [ "$TRUNK_PROFILE" = release ]; then profile=page; else profile=debug; fi
target=${CARGO_TARGET_DIR:-target}
work=$target/split
site=$TRUNK_STAGING_DIR
# Every part borrows the hash that Trunk gave the whole.
name=$(basename "$site"/app*_bg.wasm _bg.wasm)

rm -rf "$work"
RUST_LOG=error wasm-split-cli --out-name "$name" "$target/wasm32-unknown-unknown/$profile/app.wasm" "$work"
wasm-bindgen --target web --keep-lld-exports --no-typescript --out-dir "$site" "$work/$name.wasm"
mv "$work/split_later.wasm" "$site/${name}_later.wasm"
# Streaming would fail on a host that does not know WebAssembly's media type.
sed -e "s/split_later/${name}_later/" \
  -e 's/instantiateStreaming(src,/instantiate(await (await src).arrayBuffer(),/' \
  "$work/__wasm_split.js" >"$site/${name}_split.js"
sed "/^import /s/__wasm_split\.js/${name}_split.js/" "$site/$name.js" >"$work/$name.js"
mv "$work/$name.js" "$site"

# Trunk keeps to itself any wasm-opt that it downloads. The page works without, but is larger.
if [ "$profile" = page ] && command -v wasm-opt >/dev/null; then
  for part in "$site/${name}_bg.wasm" "$site/${name}_later.wasm"; do
    # Ordering functions by name puts like code together, which compresses better.
    wasm-opt -Oz --reorder-functions-by-name --enable-simd --enable-bulk-memory \
      --enable-nontrapping-float-to-int --enable-sign-ext --enable-reference-types \
      --enable-multivalue "$part" -o "$part"
  done
fi
