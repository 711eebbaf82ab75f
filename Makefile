GOLANGCI  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
GOTESTSUM := gotest.tools/gotestsum@v1.13.0
COMMIT    := $(shell git describe --always --dirty --abbrev=12 2>/dev/null)

.PHONY: build run test lint generate check-generated clean

build:
	@scripts/install-deps build
	go build -ldflags '-X gobench/internal/record.commit=$(COMMIT)' -o gobench .

run: build
	@scripts/run-local ./gobench

# Ranks spin while they wait, so launches run one at a time.
test:
	@scripts/install-deps test || echo 'Tests that need what is missing will be skipped.'
	go run $(GOTESTSUM) --format pkgname -- -p 1 -parallel 1 -timeout 12m ./...

lint:
	@scripts/install-deps lint
	go vet ./...
	GOARCH=arm64 go vet ./kernels/...
	go run $(GOLANGCI) run ./...
	cd kernels/gen && go vet ./... && go run $(GOLANGCI) run ./...
	shellcheck -x .ci/run $$(grep -rlE --exclude='*.txtar' '^#!.*sh$$' scripts testdata)

generate:
	go generate ./kernels/...

check-generated:
	@scripts/check-generated

clean:
	rm -f gobench
