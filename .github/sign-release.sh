#!/bin/sh
# Uses the private key in RELEASE_KEY (64 hex digits), with openssl alone: nothing that was compiled
# from this repository or its dependencies ever sees that key.
#
#   sign-release.sh public     prints the public key, for `cargo xtask dist --public-key`
#   sign-release.sh sign DIR   turns each unsigned-PLATFORM.json there into latest-PLATFORM.json
set -eu

fail() {
    echo "$1" >&2
    exit 2
}
hex() { od -An -v -tx1 | tr -d ' \n'; }

printf '%s\n' "${RELEASE_KEY:-}" | grep -Eqx '[0-9a-fA-F]{64}' ||
    fail "RELEASE_KEY must be 64 hex digits. Make one: openssl rand -hex 32"
key=$(mktemp)
trap 'rm -f "$key"' EXIT
# An Ed25519 seed in PKCS #8.
perl -e 'print pack "H*", "302e020100300506032b657004220420$ENV{RELEASE_KEY}"' >"$key"

case "${1:-} $#" in
"public 1")
    public=$(openssl pkey -inform DER -in "$key" -pubout -outform DER | tail -c 32 | hex)
    [ ${#public} = 64 ] || fail "openssl gave no public key."
    echo "$public"
    ;;
"sign 2")
    for unsigned in "$2"/unsigned-*.json; do
        [ -f "$unsigned" ] || fail "$2 holds no unsigned manifest."
        signature=$(openssl pkeyutl -sign -rawin -keyform DER -inkey "$key" -in "$unsigned" | hex)
        [ ${#signature} = 128 ] || fail "openssl gave no signature. It must be version 3 or later."
        printf '{"release":%s,"signature":"%s"}\n' "$(cat "$unsigned")" "$signature" \
            >"$2/latest-${unsigned##*/unsigned-}"
        rm "$unsigned"
    done
    ;;
*) fail "Usage: sign-release.sh public | sign DIR" ;;
esac
