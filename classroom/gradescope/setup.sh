#!/bin/sh
# Gradescope runs this once, as root, when it builds the autograder's Ubuntu image.
set -eu

root=${AUTOGRADER_ROOT:-/autograder}
packages='gcc g++ make libc6-dev libbenchmark-dev libcjson-dev libutf8proc-dev opencl-c-headers
    ocl-icd-libopencl1
    pocl-opencl-icd oclgrind liboclgrind-dev'

missing=
for package in $packages; do
    dpkg -s "$package" 2>/dev/null | grep -q '^Status:.* installed' || missing="$missing $package"
done
if [ -n "$missing" ]; then
    apt-get update
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi

# The image runs on other CPUs than the one that builds it, so -march=native would crash there.
# Marking spends its time in Oclgrind, and gains nothing from optimising this program.
cd "$root/source/breakeven"
make -j "$(nproc)" breakeven SETUP=no CUDA=no ARCH=-mtune=generic CFLAGS='-O0 -g0' \
    CXXFLAGS='-O1 -g0'

# Marking the starters stops the build here, rather than at the first student, if the detector or
# an exercise does not work in this image.
only=$(cat ../assignment)
./breakeven grade labs --out /dev/null ${only:+--only "$only"}
