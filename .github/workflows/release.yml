name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # DuckDB needs cgo, so each platform builds on its own kind of machine. Linux builds in
  # Debian 12, whose libraries are older than the runner's, so that more systems can run the binary.
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, container: "buildpack-deps:bookworm" }
          - { runner: ubuntu-24.04-arm, container: "buildpack-deps:bookworm" }
          - { runner: macos-15-intel }
          - { runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Trust the checkout, which a container's user does not own
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make test CI= # not every runner has a browser
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - name: Run the archive
        run: |
          tar -C "$RUNNER_TEMP" -xzf dist/*.tar.gz
          .ci/smoke "$RUNNER_TEMP"/bro-audit_*/bro-audit
      - name: Need no newer glibc than docs/ci.md says
        if: runner.os == 'Linux'
        run: |
          newest=$(objdump -T "$RUNNER_TEMP"/bro-audit_*/bro-audit | grep -o 'GLIBC_2\.[0-9]*' | cut -d. -f2 | sort -n | tail -1)
          test "$newest" -le 34
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz

  # DuckDB's library for Windows is built with MinGW for the UCRT, with POSIX threads, which is MSYS2's UCRT64.
  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - name: Keep the line ends of scripts and queries
        shell: bash
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          install: make zip unzip mingw-w64-ucrt-x86_64-gcc
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - name: Run the archive
        run: |
          unzip -q dist/*.zip -d unpacked
          .ci/smoke "$PWD"/unpacked/bro-audit_*/bro-audit.exe
      - uses: actions/upload-artifact@v7
        with:
          name: windows
          path: dist/*.zip

  publish:
    needs: [build, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.zip > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz ./*.zip SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
