# shellcheck shell=sh
# The README's first commands, read from the README, in a Debian that has nothing else: no compiler,
# no Python and no CUDA toolkit. An ordinary user types them at a terminal, and answers y.
# shellcheck source=scripts/platforms/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/platforms/root.sh
. "$(dirname "$0")/root.sh"

# shellcheck disable=SC2016
awk '/^```/ { if (inside) exit; inside = 1; next } inside' breakeven/README.md >commands
if ! grep -q '^make lab3 && ./lab3' commands || ! grep -q '^make test' commands; then
    echo "The README's first block no longer builds lab 3 and runs the tests."
    exit 1
fi

make_root sudo
in_root useradd --create-home --shell /bin/bash student
echo 'student ALL=(ALL) NOPASSWD: ALL' >root/etc/sudoers.d/student
in_root chown -R student: /breakeven

# script gives the command a terminal. MAKEFLAGS saves time, and changes nothing else.
while IFS= read -r line; do
    section "$line"
    echo y | in_root setpriv --reuid=student --regid=student --init-groups --reset-env \
        env -C /breakeven LANG=C.UTF-8 NO_COLOR=1 MAKEFLAGS="-j$JOBS" \
        script --quiet --return --command "$line" /home/student/typescript
done <commands

totals=$(tr -d '\r' <root/home/student/typescript | grep '^[0-9]* passed, [0-9]* failed')
echo "Debian $(cat root/etc/debian_version), $totals"
