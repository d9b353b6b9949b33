# shellcheck shell=bash
# Sourced by the scripts beside it, which then run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD=$(realpath -m "${RESTAGE_BUILD:-build}")
JOBS=$(nproc)
# shellcheck disable=SC2034 # for the scripts that source this
SCENARIOS=(scenarios/example.yaml scenarios/recovery scenarios/operators scenarios/known-bugs)
# ci/setup puts the tools that Debian lacks here.
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/restage/tools
PATH=$PATH:$TOOLS/bin

have() {
    command -v "$1" >/dev/null
}

# Exports SPARK_HOME, and fails if there is no Spark: named, on PATH, or installed by ci/spark-test.
SPARK_TOOLS=${TOOLS%/*}/spark
find_spark() {
    local launcher bin
    if [[ -z ${SPARK_HOME:-} ]] && launcher=$(PATH=$PATH:$SPARK_TOOLS/bin command -v spark-submit); then
        bin=$(dirname "$(realpath "$launcher")")
        SPARK_HOME=${bin%/*}
        [[ ! -x $bin/find_spark_home.py ]] || SPARK_HOME=$("$bin/find_spark_home.py")
    fi
    [[ -d ${SPARK_HOME:-}/jars ]] && export SPARK_HOME
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        echo "$0: this needs root and there is no sudo. As root, run: $*" >&2
        return 1
    fi
}

# configure [CMAKE OPTION...]; a folder that is already configured keeps its generator.
configure() {
    local generator=(-G Ninja)
    [[ ! -f $BUILD/CMakeCache.txt ]] || generator=()
    cmake -S . -B "$BUILD" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

# build [TARGET...]
build() {
    cmake --build "$BUILD" --parallel "$JOBS" --target "${@:-all}"
}
