#!/usr/bin/env bash
# Usage: installed.sh PREFIX
# Uses an installed restage as a new user would, from an empty working folder.
set -euo pipefail
prefix=$1
PATH=$prefix/bin:/usr/bin:/bin
((EUID != 0))

restage run "$prefix/share/restage/examples/example.yaml"
restage init
grep -qF "\$schema=file://$prefix/share/restage/scenario.schema.json" scenario.yaml
restage run --json scenario.yaml | grep -E '"recomputed": ?\{"pairs": ?\[3\]\}'

page=$(groff -man -ww -Tascii -P-cbou "$prefix/share/man/man1/restage.1" 2>warnings)
[[ ! -s warnings && $page == *--memcheck* && $page == *"restage init"* ]]

# shellcheck source=ci/packaging/completion.bash
source "$prefix/share/bash-completion/completions/restage"
completes_to() {
    COMP_WORDS=(restage "${@:2}")
    COMP_CWORD=$(($# - 1))
    _restage restage "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]]
}
completes_to plan pl
completes_to --memcheck run --mem
completes_to sim run --on si
