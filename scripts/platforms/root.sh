# shellcheck shell=sh
# A bare Debian in ./root. SUITE chooses the release, and MIRROR where it comes from.

suite=${SUITE:-bookworm}

host_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed 1q
}

# Usage: make_root PACKAGES    those to add, with commas between; the clone moves to /breakeven
make_root() {
    needs debootstrap unshare chroot
    [ "$(id -u)" -eq 0 ] || skip 'needs root'
    unshare --mount --pid --fork --mount-proc true || skip 'needs mount and process namespaces'
    mirror=${MIRROR:-$(host_mirror)}
    [ -n "$mirror" ] || skip 'apt names no Debian mirror here: set MIRROR'
    proxy=${http_proxy:-}
    eval "$(apt-config shell proxy Acquire::http::Proxy 2>/dev/null)"

    section "Debian $suite"
    http_proxy=$proxy unshare --mount --propagation private \
        debootstrap --variant=minbase --include="$1" "$suite" root "$mirror"
    [ -z "$proxy" ] || echo "Acquire::http::Proxy \"$proxy\";" >root/etc/apt/apt.conf.d/proxy
    echo "127.0.0.1 localhost $(uname -n)" >root/etc/hosts
    # No package may start a service.
    printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d
    chmod +x root/usr/sbin/policy-rc.d
    mv breakeven root/breakeven
}

# Usage: in_root COMMAND...
# It sees none of this machine's variables, files or devices. Its mounts are private, and they end
# with it, as do any processes that it leaves.
in_root() {
    # shellcheck disable=SC2016
    unshare --mount --propagation private --pid --fork --kill-child sh -euc '
        mount --bind root root
        mount -o remount,bind,dev,suid,exec root
        mount -t proc proc root/proc
        mount -t sysfs -o ro sysfs root/sys
        mount -t tmpfs tmpfs root/dev/shm
        mount -t devpts -o newinstance,ptmxmode=666 devpts root/dev/pts
        chroot root /usr/bin/env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "$@"
    ' in_root "$@"
}
