SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:

CARGO ?= cargo
PREFIX ?= $(HOME)/.local
STACK := end2end/stack/stack.sh
MAVEN := mvn --batch-mode --quiet --file plugin/pom.xml
LOGVANE := target/release/logvane

# Empty unless the Rust on PATH could not be made to build WebAssembly.
export PATH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/logvane/toolchain/bin:$(PATH)

.PHONY: help run build jar install package stack check test trials bench toolchain tools lint-rust lint

help: ## List these commands
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

run: build ## Build, then show the demo
	$(LOGVANE) demo

build: toolchain ## Build target/release/logvane
	$(CARGO) build --release --locked

jar: ## Build plugin/target/logvane-flink.jar
	$(MAVEN) package -Dmaven.test.skip

package: build jar ## Build dist/logvane-VERSION.tar.gz
	CARGO=$(CARGO) server/build/package.sh

install: build ## Copy it to $(PREFIX)/bin
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install $(LOGVANE) "$(DESTDIR)$(PREFIX)/bin/logvane"

stack: build ## Run Logvane on real Flink, Kafka and HBase, until Ctrl-C
	end2end/install-tools.sh stack
	end2end/serve-stack.sh $(LOGVANE)

check: lint-rust ## Format, lint and the tests that need no services
	$(CARGO) test --workspace --locked

test: tools check lint ## Everything, on real services and in Chromium
	$(MAVEN) verify
	$(CARGO) test --workspace --locked --test real_services --test faults --no-run
	$(STACK) run npm --prefix end2end test
	$(STACK) run --without-flink $(CARGO) test --workspace --locked --test real_services
	$(CARGO) test --workspace --locked --test faults

trials: tools ## Kill servers 50 times under load, fill a disk, submit 200 jobs with the jar, and play outages on Flink
	SOAK_KILLS=50 $(CARGO) test --workspace --locked --test faults -- --nocapture
	unshare --map-root-user --mount $(CARGO) test --workspace --locked --test full_disk
	$(STACK) soak
	$(STACK) run --without-flink npm --prefix end2end run trials

bench: tools ## Measure speed and size beside Flume, VictoriaLogs and Flink's own UI
	$(CARGO) bench --locked --bench bench

toolchain:
	@server/build/toolchain.sh

tools: toolchain
	end2end/install-tools.sh test
	npm --prefix end2end ci

lint-rust: toolchain
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --locked --all-targets -- -D warnings
	$(CARGO) clippy --workspace --locked --test real_services --test faults --test full_disk -- -D warnings
	$(CARGO) clippy --locked -p logvane-app --features browser --target wasm32-unknown-unknown -- -D warnings

lint:
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
	npm --prefix end2end run lint
	$(STACK) lint
