# shellcheck shell=sh
# The newest Google Benchmark and CUDA 12, from conda-forge. The rest is this machine's.
# shellcheck source=scripts/platforms/common.sh
. "$(dirname "$0")/common.sh"

needs micromamba make unshare ldd
unshare --map-root-user --mount true || skip 'needs user and mount namespaces'
SETUP=no breakeven/scripts/setup labs test-programs || skip 'needs the packages of make test'

section 'Packages'
prefix=$PWD/prefix
conda_prefix "$prefix" benchmark cuda-version=12 cuda-nvrtc-dev cuda-cudart-dev cuda-crt \
    libcublas-dev libcurand-dev libcusparse-dev
export CUDA_HOME="$prefix" BREAKEVEN_CACHE="$PWD/cache" BREAKEVEN_BUILD="$PWD/breakeven/build"

# Each test program that compiles with NVRTC, directly or behind the stand-in driver.
programs=$(cd breakeven && grep -lE 'be_load_nvrtc|be_kernel_resources|standin' tests/test_*.c |
    sed 's|\(.*\)\.c|build/\1|')

section 'Build'
# shellcheck disable=SC2086
make -C breakeven -j"$JOBS" WERROR=1 DEPS="$prefix" MPI=no lab3 $programs
ldd breakeven/lab3 | grep -F "$prefix/lib/libbenchmark.so"

section 'lab3'
breakeven/lab3

# A program prefers NVRTC 13, so this machine's toolkits are covered up, for the one command alone.
without_toolkits() {
    # shellcheck disable=SC2016
    unshare --map-root-user --mount --propagation private sh -euc '
        for toolkit in /usr/local/cuda*; do
            [ ! -d "$toolkit" ] || mount -t tmpfs tmpfs "$toolkit"
        done
        cd breakeven && exec "$@"' without_toolkits "$@"
}

failures=
for program in $programs; do
    section "$program"
    run_cmocka without_toolkits "$program" || failures="$failures ${program##*/}"
done
[ -z "$failures" ] || { echo "Failures in:$failures" && exit 1; }

nvrtc=$(grep -m 1 '^NVRTC 12\.' cmocka.log) || skip 'NVRTC 13 is where it cannot be covered up'
grep 'OK \] every_kernel_compiles_for_p100_and_v100' cmocka.log
version=$(sed -n 's/^Version: //p' "$prefix/lib/pkgconfig/benchmark.pc")
echo "Google Benchmark $version, $nvrtc, lab 3 and the NVRTC tests: $(cmocka_totals)"
