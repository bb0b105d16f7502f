# shellcheck shell=bash
# Messages and Debian packages, for every script.

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Descriptor 9 is the caller's lock, which a daemon that a package starts must not inherit.
install_packages() {
  has apt-get || die "please install the equivalent of these Debian packages: $*"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  say "installing $*"
  {
    "${apt[@]}" update || say "could not refresh the package lists; trying those at hand"
    "${apt[@]}" install -y --no-install-recommends "$@" || die "could not install $*"
  } </dev/null >&2 9>&-
}

# need COMMAND PACKAGE... installs the packages unless the command is there.
need() { has "$1" || install_packages "${@:2}"; }
