# Fresh Debian systems in folders of $scratch. They share this machine's network, and get its
# mirror, certificates and npm registry.
# shellcheck shell=bash

: "${root:?}" "${scratch:?}"

# The first that apt has Debian's packages from.
host_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# bootstrap SUITE: a minimal system with sudo, and the user `user`.
bootstrap() {
    local base=$scratch/$1.base
    say "Bootstrapping Debian $1"
    remove "$base"
    quietly unshare --mount debootstrap --variant=minbase --include=sudo "$1" "$base" \
        "${MIRROR:-$(host_mirror)}"
    cp --dereference /etc/hosts /etc/resolv.conf "$base/etc"
    apt-config dump Acquire | grep -iE '::(proxy|check-[a-z-]+) ' >"$base/etc/apt/apt.conf.d/host" || true
    [[ ! -d /usr/local/share/ca-certificates ]] ||
        cp -r --dereference /usr/local/share/ca-certificates "$base/usr/local/share"
    echo force-unsafe-io >"$base/etc/dpkg/dpkg.cfg.d/scratch"
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$base/etc/sudoers.d/user"
    chroot "$base" useradd --create-home --shell /bin/bash user
    echo "registry=$(npm config get registry)" >"$base/home/user/.npmrc"
    touch "$base.done"
}

# system NAME SUITE: makes it, unless an earlier run has.
system() {
    [[ ! -d $scratch/$1 ]] || return 0
    (
        flock 9
        [[ -f $scratch/$2.base.done ]] || bootstrap "$2"
    ) 9>"$scratch/$2.lock"
    cp -a --no-target-directory "$scratch/$2.base" "$scratch/$1.part"
    mv "$scratch/$1.part" "$scratch/$1"
}

# inside NAME SCRIPT: runs it as `user`, in the home folder.
# A chroot could not make user namespaces, so the root is pivoted. The mounts and processes are in
# namespaces of their own, and end with the script.
inside() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --bind "$1" "$1" && cd "$1"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        pivot_root . mnt && umount --lazy /mnt && cd /home/user
        setpriv --reuid user --regid user --init-groups --pdeathsig keep \
            env -i HOME=/home/user USER=user \
            LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin TERM=xterm-256color \
            ${NODE_EXTRA_CA_CERTS:+NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt} \
            bash -euo pipefail -c "$2"' \
        bash "$scratch/$1" "$2" </dev/null
}

# check_out NAME: leaves this checkout's last commit in ~/kerf, by way of a file:// URL.
check_out() {
    remove "$scratch/$1/srv/kerf.git"
    git clone --quiet --bare --single-branch "file://$root" "$scratch/$1/srv/kerf.git"
    inside "$1" 'sudo chown -R user: /srv/kerf.git
        [[ -d kerf ]] || git clone --quiet file:///srv/kerf.git
        cd kerf && git fetch --quiet origin HEAD && git reset --quiet --hard FETCH_HEAD'
}

# add_packages NAME PACKAGE...
add_packages() {
    quietly inside "$1" "sudo apt-get update && sudo DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends ${*:2}"
}

remove() {
    if findmnt --raw --noheadings --output TARGET | grep --fixed-strings "$1"; then
        say "Something is mounted in $1, so it stays."
        exit 1
    fi
    rm -rf --one-file-system "$1"
}
