PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null || echo dev)
COMMIT  ?= $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)

LDFLAGS := -X bro-audit/cmd/internal/cli.version=$(VERSION) -X bro-audit/cmd/internal/cli.commit=$(COMMIT)
NAME    := bro-audit_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint fuzz bench dist install clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/bro-audit ./cmd/bro-audit

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not gofmt-ed: $$unformatted"; exit 1; }
	go vet ./...
	go run $(LINTER) run ./...

fuzz:
	go test ./ingest/internal/claudecode -run '^$$' -fuzz FuzzDecoder -fuzztime $(or $(TIME),10m)

bench: build
	go run ./fixtures/internal/bench -binary bin/bro-audit $(BENCH)

dist:
	rm -rf dist/$(NAME)
	mkdir -p dist/$(NAME)/completions
	go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o dist/$(NAME)/bro-audit ./cmd/bro-audit
	for shell in bash zsh fish; do dist/$(NAME)/bro-audit completion $$shell > dist/$(NAME)/completions/bro-audit.$$shell || exit; done
	cp -R LICENSE README.md docs dist/$(NAME)
	tar -C dist -czf dist/$(NAME).tar.gz $(NAME)
	rm -rf dist/$(NAME)
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

# zsh and dash leave the ~ of PREFIX=~/.local alone.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
SHARE := $(DESTDIR)$(PREFIX)/share

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/bash-completion/completions" "$(SHARE)/zsh/site-functions" "$(SHARE)/fish/vendor_completions.d"
	install bin/bro-audit "$(DESTDIR)$(PREFIX)/bin/bro-audit"
	bin/bro-audit completion bash > "$(SHARE)/bash-completion/completions/bro-audit"
	bin/bro-audit completion zsh > "$(SHARE)/zsh/site-functions/_bro-audit"
	bin/bro-audit completion fish > "$(SHARE)/fish/vendor_completions.d/bro-audit.fish"

clean:
	rm -rf bin dist
