SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:

CARGO ?= cargo
PREFIX ?= $(HOME)/.local
STACK := end2end/stack/stack.sh
LOGVANE := target/release/logvane

# Empty unless the Rust on PATH could not be made to build WebAssembly.
export PATH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/logvane/toolchain/bin:$(PATH)

.PHONY: help run build install stack check test bench toolchain tools lint-rust lint

help: ## List these commands
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

run: build ## Build, then show the demo
	$(LOGVANE) demo

build: toolchain ## Build target/release/logvane
	$(CARGO) build --release --locked

install: build ## Copy it to $(PREFIX)/bin
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install $(LOGVANE) "$(DESTDIR)$(PREFIX)/bin/logvane"

stack: build ## Run Logvane on real Flink, Kafka and HBase, until Ctrl-C
	end2end/install-tools.sh stack
	end2end/serve-stack.sh $(LOGVANE)

check: lint-rust ## Format, lint and the tests that need no services
	$(CARGO) test --workspace --locked

test: tools check lint ## Everything, on real services and in Chromium
	$(CARGO) test --workspace --locked --test real_services --no-run
	$(STACK) run bash -ec '\
	  $(CARGO) test --workspace --locked --test real_services; \
	  npm --prefix end2end test'

bench: toolchain ## Measure import and query speed
	$(CARGO) bench --locked --bench bench

toolchain:
	@server/build/toolchain.sh

tools: toolchain
	end2end/install-tools.sh test
	npm --prefix end2end ci

lint-rust: toolchain
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --locked --all-targets -- -D warnings
	$(CARGO) clippy --workspace --locked --test real_services -- -D warnings
	$(CARGO) clippy --locked -p logvane-app --features hydrate --target wasm32-unknown-unknown -- -D warnings

lint:
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
	npm --prefix end2end run lint
	$(STACK) lint
