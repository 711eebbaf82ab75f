# .ci/run reads this version, and sets GOLANGCI to conda-forge's build of it.
GOLANGCI_VERSION := 2.12.2
GOLANGCI  ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)
GOTESTSUM := go run gotest.tools/gotestsum@v1.13.0
PREFIX    ?= $(HOME)/.local
# Only bash expands the tilde of PREFIX=~/folder.
TO        := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
# An unpacked tarball knows its commit, and may lie inside some other repository.
HEAD      := $(shell test -e .git && git rev-parse --verify HEAD)
# Go also compiles files that git does not track.
CHANGES    = $(shell git status --porcelain -uno; git ls-files --others --exclude-standard '*.go' '*.[chs]' ':!vendor')
COMMIT    := $(if $(HEAD),$(HEAD)$(if $(CHANGES),-dirty))
STAMP     := $(if $(COMMIT),-ldflags '-X gobench/internal/results/record.commit=$(COMMIT)')

.PHONY: build run install dist tools test lint generate check-generated check-install clean

build:
	@scripts/install-deps build
	go build $(STAMP) -o gobench .

run: build
	@scripts/run-local ./gobench

install: build
	install -D gobench '$(TO)/bin/gobench'
	scripts/install-share '$(TO)'

dist:
	@scripts/dist $(COMMIT)

# Fetches and compiles ahead of time what lint and test run.
tools:
	$(GOLANGCI) version
	$(GOTESTSUM) --version

# Ranks spin while they wait, so launches run one at a time.
# Go's cache of results sees neither the launchers nor what they read, so it is not used. Vetting is lint's job.
# The harness runs again under the race detector, since its watchdog may finish a record at any moment.
test:
	@scripts/install-deps test || echo 'Tests that need what is missing will be skipped.'
	@scripts/install-deps guest || echo 'The tests in the emulated guest will be skipped.'
	$(GOTESTSUM) --format pkgname -- -vet off -count 1 -p 1 -parallel 1 -timeout 12m ./...
	$(GOTESTSUM) --format pkgname -- -vet off -count 1 -race ./internal/run/harness

# Linters follow cgo's cached output back to the folder that it was made in. Under -trimpath that may be another
# copy of the tree, or one that is gone, so an idle compiler flag ties this module's cache entries to this folder.
lint: export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -gcflags=gobench/...=-D=$(firstword $(shell pwd | cksum))
lint:
	@scripts/install-deps lint
	go vet ./...
	GOARCH=arm64 go vet ./kernels/...
	$(GOLANGCI) run ./...
	cd kernels/gen && go vet ./... && $(GOLANGCI) run ./...
	shellcheck -x .ci/run $$(grep -rlE --exclude='*.txtar' '^#!.*sh$$' scripts testdata)

generate:
	go generate ./...

check-generated:
	@scripts/check-generated

check-install:
	@scripts/install-deps check-install
	@scripts/dist $(COMMIT)
	@scripts/check-install $(COMMIT)

clean:
	rm -rf gobench dist
