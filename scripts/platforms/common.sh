# shellcheck shell=sh
# What the parts of check-platforms share.
set -eu

skip() {
    echo "$1"
    exit 77
}

needs() {
    for program in "$@"; do
        command -v "$program" >/dev/null || skip "needs $program"
    done
}

section() {
    printf '\n===== %s\n' "$1"
}

# Usage: conda_prefix FOLDER PACKAGE...
conda_prefix() {
    folder=$1
    shift
    micromamba create --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
}

# Usage: run_cmocka COMMAND...    fails if a test does, or if none passes; adds to cmocka.log
run_cmocka() {
    result=0
    CMOCKA_MESSAGE_OUTPUT=STDOUT "$@" >last.log 2>&1 || result=$?
    tee -a cmocka.log <last.log
    [ "$result" -eq 0 ] && grep -q -e '^\[       OK \]' -e '^\[  SKIPPED \]' last.log
}

cmocka_totals() {
    awk -f "$(dirname "$0")/../count-cmocka.awk" cmocka.log |
        awk '{ print $1 " passed, " $2 " failed, " $3 " skipped" }'
}
