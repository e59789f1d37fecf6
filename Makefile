# Each target first installs whatever it lacks.

# Runs a command with the WebAssembly tools on PATH.
WITH_TOOLS := scripts/with-tools.sh
WASM := --target wasm32-unknown-unknown --no-default-features --features page
PORT ?= 8080

.PHONY: serve dist package test bench lint test-native test-browser

serve:
	$(WITH_TOOLS) trunk serve --release --port $(PORT) --dist target/serve

# Set PRIORWISE_PUBLIC_URL to make Share point at a hosted copy.
dist:
	$(WITH_TOOLS) trunk build --release --locked

# The archive unpacks to one folder, which any static host can serve.
package: dist
	scripts/package.sh

test: lint test-native test-browser

lint: node_modules
	$(WITH_TOOLS) cargo fmt --check
	$(WITH_TOOLS) cargo clippy --locked --all-targets --features lessons -- -D warnings
	$(WITH_TOOLS) cargo clippy --locked $(WASM) -- -D warnings
	scripts/with-program.sh shellcheck shellcheck scripts/*.sh .ci/run
	scripts/with-program.sh npm npm run lint

test-native:
	$(WITH_TOOLS) cargo test --locked --features lessons

test-browser: dist node_modules
	scripts/with-program.sh npm scripts/with-browser.sh --firefox npm test

bench: dist node_modules
	$(WITH_TOOLS) cargo build --release --locked
	scripts/with-program.sh hyperfine scripts/with-program.sh npm scripts/with-browser.sh node tests/bench/bench.js

node_modules: package-lock.json
	scripts/with-program.sh npm npm ci
	touch $@
