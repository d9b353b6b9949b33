# shellcheck shell=bash
# Sourced by the scripts beside it, which then run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD=$(realpath -m "${RESTAGE_BUILD:-build}")
JOBS=$(nproc)
# shellcheck disable=SC2034 # for the scripts that source this
SCENARIOS=(scenarios/example.yaml scenarios/recovery scenarios/operators scenarios/known-bugs scenarios/spark-bugs)
# ci/setup puts the tools that Debian lacks here.
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/restage/tools
PATH=$PATH:$TOOLS/bin

have() {
    command -v "$1" >/dev/null
}

# The Spark release that ci/test runs on. Others are for `ci/spark-test --release`.
SPARK_RELEASE=4.1.2

# spark_folder RELEASE: where ci/setup puts it, with a Python that suits it.
spark_folder() {
    echo "${TOOLS%/*}/spark-$1"
}

# find_spark [RELEASE]: exports SPARK_HOME and PYSPARK_PYTHON for what ci/setup installed, or fails. With no
# release asked for, a SPARK_HOME that is already set stands.
find_spark() {
    if (($#)) || [[ -z ${SPARK_HOME:-} ]]; then
        local folder
        folder=$(spark_folder "${1:-$SPARK_RELEASE}")
        [[ -x $folder/bin/find_spark_home.py ]] || return 1
        SPARK_HOME=$(env -u SPARK_HOME "$folder/bin/find_spark_home.py") || return 1
        export SPARK_HOME PYSPARK_PYTHON=$folder/bin/python
    fi
    [[ -d $SPARK_HOME/jars ]] && have javac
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
