# shellcheck shell=bash
# Finds or installs the Go toolchain. Tools live outside the checkout, and all clones share them.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/weir
go_release=go1.26.8

go_is_recent() {
  local found
  found=$(cd / && go env GOVERSION 2>/dev/null) && [[ $found =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 26))
}

# install_once PATH COMMAND... runs the command unless the path exists, in one process at a time.
install_once() {
  [[ ! -e $1 ]] || return 0
  mkdir -p "$tools"
  (
    flock 9
    [[ -e $1 ]] || "${@:2}"
  ) 9>"$tools/lock"
}

# Go publishes its releases as modules. Debian's Go is too old to switch to one by itself, but it can fetch
# and verify one.
install_go() {
  need go golang-go ca-certificates
  say "installing $go_release"
  local module draft=$tools/$go_release.draft
  module=golang.org/toolchain@v0.0.1-$go_release.$(go env GOHOSTOS)-$(go env GOHOSTARCH)
  (cd / && go mod download "$module")
  rm -rf "$draft"
  cp -R --no-preserve=mode "$(go env GOMODCACHE)/$module" "$draft"
  # A module can hold neither file modes nor other modules' go.mod files.
  chmod -R +x "$draft/bin" "$draft/pkg/tool"
  find "$draft" -name _go.mod -exec sh -c 'cp "$1" "${1%_go.mod}go.mod"' sh {} \;
  mv "$draft" "$tools/$go_release"
}

need_go() {
  if go_is_recent; then return; fi
  install_once "$tools/$go_release" install_go
  unset GOROOT
  PATH=$tools/$go_release/bin:$PATH
}
