# shellcheck shell=sh
# The CPU code, cross-compiled for 64-bit ARM and run under qemu, in a root of its own. There char
# is unsigned, long double has 128 bits, every CPU fuses a * b + c, and no x86 path is compiled.
# qemu shows that answers are right. It says nothing of speed, nor of ARM's weaker memory order.
# Emulated arithmetic is slow, so TESTS='csv kepler' runs only those of the C test programs.
# shellcheck source=scripts/platforms/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/platforms/root.sh
. "$(dirname "$0")/root.sh"

make_root make
in_root dpkg --add-architecture arm64
in_root apt-get update
in_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    qemu-user g++-aarch64-linux-gnu librandom123-dev libc6-dev:arm64 libgomp1:arm64 \
    libbenchmark-dev:arm64 libcjson-dev:arm64 libutf8proc-dev:arm64 \
    libcmocka-dev:arm64 libmpfr-dev:arm64

# The programs call cc for the code that they write, with the flag for "this CPU", which a cross
# compiler cannot know.
cat >root/usr/bin/cc <<'END'
#!/bin/sh
for argument; do
    shift
    case $argument in
    -march=native | -mcpu=native) argument=-mcpu=neoverse-n1 ;;
    esac
    set -- "$@" "$argument"
done
exec aarch64-linux-gnu-gcc "$@"
END
chmod +x root/usr/bin/cc

section 'Build'
in_root make -C /breakeven -k -j"$JOBS" SETUP=no WERROR=1 CXX=aarch64-linux-gnu-g++ \
    AR=aarch64-linux-gnu-ar ARCH=-mcpu=neoverse-n1 all test-programs

emulate() {
    in_root env -C /breakeven BREAKEVEN_BUILD=/breakeven/build BREAKEVEN_BIN=/breakeven \
        qemu-aarch64 -cpu neoverse-n1 "$@"
}

failures=
every_test=$(printf '%s\n' root/breakeven/tests/test_*.c | sed 's|.*/test_||; s|\.c$||')
for name in ${TESTS:-$every_test}; do
    section "test_$name"
    run_cmocka emulate "build/tests/test_$name" || failures="$failures test_$name"
done

# Lab 6 has the vector solver, and lab 9 compiles code as it runs.
for lab in lab3 lab6 lab9; do
    section "$lab"
    emulate "./$lab" --quick --size 10007 || failures="$failures $lab"
done

[ -z "$failures" ] || { echo "Failures in:$failures" && exit 1; }
echo "labs 3, 6 and 9, and the C tests${TESTS:+ of $TESTS}: $(cmocka_totals)"
