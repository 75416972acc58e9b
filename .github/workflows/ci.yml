name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    # As root, the test command installs what it needs.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: cargo xtask test

  # The tests that drive a browser need Linux's tools. Here the demo stands in for them.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - run: cargo clippy --workspace --locked -- -D warnings
      - run: cargo test --locked --lib --test conventions
      - run: cargo xtask demo

  # Only `key` and `release` see the private key, and they compile and run nothing of the build.
  key:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    outputs:
      public: ${{ steps.key.outputs.public }}
    steps:
      - uses: actions/checkout@v4
      - id: key
        run: public=$(.github/sign-release.sh public) && echo "public=$public" >>"$GITHUB_OUTPUT"
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}

  dist:
    needs: [linux, others, key]
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the package's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: rustup target add "$(uname -m)-unknown-linux-musl" && sudo apt-get update && sudo apt-get install -y musl-tools
      - run: cargo xtask dist --feed "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download" --public-key "$PUBLIC_KEY"
        env:
          PUBLIC_KEY: ${{ needs.key.outputs.public }}
          CC_aarch64_unknown_linux_musl: musl-gcc
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/

  release:
    needs: dist
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - run: .github/sign-release.sh sign dist
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
