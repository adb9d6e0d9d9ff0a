PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null || echo dev)
COMMIT  ?= $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)

LDFLAGS := -X bro-audit/cmd/internal/cli.version=$(VERSION) -X bro-audit/cmd/internal/cli.commit=$(COMMIT)
NAME    := bro-audit_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint fuzz bench dist install clean windows test-windows arm64 test-arm64

build:
	go build -ldflags '$(LDFLAGS)' -o bin/bro-audit ./cmd/bro-audit

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not gofmt-ed: $$unformatted"; exit 1; }
	go vet ./...
	go run $(LINTER) run ./...

# Go fuzzes one target at a time, and by default stops for up to a minute to minimize each input that it keeps.
TIME ?= 2m
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(TIME) -fuzzminimizetime 20x || exit; \
	done

bench: build
	go run ./fixtures/internal/bench -binary bin/bro-audit $(BENCH)

# On Windows, the C++ libraries are linked in, since the system has none of MinGW's.
STATIC := -extldflags "-static -lwinpthread"
EXE    := $(shell go env GOEXE)

dist:
	rm -rf dist/$(NAME)
	mkdir -p dist/$(NAME)/completions
	go build -trimpath -ldflags '-s -w $(LDFLAGS) $(if $(EXE),$(STATIC))' -o dist/$(NAME)/bro-audit$(EXE) ./cmd/bro-audit
	for shell in bash zsh fish; do dist/$(NAME)/bro-audit completion $$shell > dist/$(NAME)/completions/bro-audit.$$shell || exit; done
	dist/$(NAME)/bro-audit completion powershell > dist/$(NAME)/completions/bro-audit.ps1
	cp -R LICENSE README.md CHANGELOG.md docs dist/$(NAME)
	cd dist && $(if $(EXE),zip -qr $(NAME).zip,tar -czf $(NAME).tar.gz) $(NAME)
	rm -rf dist/$(NAME)
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) bro-audit_*.$(if $(EXE),zip,tar.gz) > SHA256SUMS

# The targets for other platforms install nothing. docs/platforms.md says what they need, and what they prove.
need = @command -v $(1) >/dev/null || { echo "make $@ needs $(1), from $(2)" >&2; exit 1; }

MINGW   ?= x86_64-w64-mingw32
WINDOWS := GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$(MINGW)-gcc CXX=$(MINGW)-g++
THREADS := -extld "$(MINGW)-gcc $(CURDIR)/.ci/threads.c"
ARM64   := GOOS=linux GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++

windows:
	$(call need,$(MINGW)-g++,the conda-forge package gxx_win-64)
	$(WINDOWS) go build -overlay .ci/wine.json -ldflags '$(LDFLAGS) $(STATIC) $(THREADS) -checklinkname=0' -o bin/windows/bro-audit.exe ./cmd/bro-audit

test-windows: windows
	$(call need,wine,the Debian packages wine and wine64)
	CC=$(MINGW)-gcc .ci/wine "$(CURDIR)/bin/windows/bro-audit.exe"

arm64:
	$(call need,aarch64-linux-gnu-g++,the Debian package g++-aarch64-linux-gnu)
	$(ARM64) go build -ldflags '$(LDFLAGS)' -o bin/arm64/bro-audit ./cmd/bro-audit

PACKAGES ?= ./...
test-arm64: arm64
	$(call need,qemu-aarch64,the Debian package qemu-user)
	.ci/qemu .ci/smoke "$(CURDIR)/bin/arm64/bro-audit"
	$(ARM64) .ci/qemu go test -vet=off -ldflags=-s -timeout 60m $(PACKAGES)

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
