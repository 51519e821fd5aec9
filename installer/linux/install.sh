#!/usr/bin/env bash
# Copies Caselight into this user's home, and adds its menu entry and commands. It replaces an earlier release.
# With --here it copies nothing, and points them at this folder.
set -eu

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

case "$*" in "" | --here) ;; *) fail "Usage: install.sh [--here]" ;; esac
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
commands=$HOME/.local/bin
# Not in $data/Caselight, which holds the workspace.
copy=$HOME/.local/lib/caselight

glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || glibc="another C library"
oldest=$(printf '%s\n' "glibc @GLIBC@" "$glibc" | sort -V | head -n 1)
[ "$oldest" = "glibc @GLIBC@" ] || fail "Caselight needs glibc @GLIBC@ or newer, and this system has $glibc."

intact() {
  (cd "$1" && sha256sum --check --quiet SHA256SUMS >&2) ||
    fail "The files above are damaged or missing. Unpack the archive again. Nothing was installed."
}

if [ "$*" = --here ] || [ "$here" -ef "$copy" ]; then
  home=$here
  intact "$home"
else
  home=$copy
  for program in /proc/[0-9]*/exe; do
    if [ "$program" -ef "$home/caselight" ] || [ "$program" -ef "$home/caselight-cli" ]; then
      fail "Caselight is running. Close it first."
    fi
  done
  if [ -e "$home" ]; then
    other=$(cd "$home" && find . -type f ! -path ./SHA256SUMS -printf '%P\n' |
      awk 'BEGIN { while ((getline line <"SHA256SUMS") > 0) own[substr(line, 67)] } !($0 in own) { print; exit }')
    [ -z "$other" ] || fail "$home/$other is not part of Caselight, and would be lost. Move it elsewhere."
  fi
  # The earlier release stays until the new one is whole.
  mkdir -p "$(dirname "$home")"
  new=$(mktemp -d "$home.XXXXXX")
  trap 'chmod -R u+w "$new"; rm -rf "$new"' EXIT
  trap 'exit 1' HUP INT TERM
  cp -RP "$here" "$new/new" || fail "Caselight could not be copied. Nothing was installed."
  chmod -R u+w "$new"
  intact "$new/new"
  [ ! -e "$home" ] || mv "$home" "$new/old"
  mv "$new/new" "$home"
fi

mkdir -p "$commands" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sfn "$home/caselight" "$commands/caselight"
ln -sfn "$home/caselight-cli" "$commands/caselight-cli"
cat "$home/caselight.svg" >"$data/icons/hicolor/scalable/apps/caselight.svg"
# A menu entry's command is unescaped twice: as a string, and then as a quoted argument.
quoted=$(printf '%s' "$home/caselight" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
cat >"$data/applications/caselight.desktop" <<END
[Desktop Entry]
Type=Application
Name=Caselight
Comment=Review adverse-event reports, offline
Comment[fr]=Évaluer des déclarations d’effets indésirables, hors ligne
Comment[ko]=이상사례 보고를 오프라인으로 검토합니다
Exec="$quoted"
Icon=caselight
Categories=Science;MedicalSoftware;
Keywords=pharmacovigilance;E2B;
StartupWMClass=Caselight
END

printf '%s\n' "Caselight is in the menu, and its commands are in $commands." "To remove it, run $home/uninstall.sh"
missing=$(LD_LIBRARY_PATH=$home/_internal ldd "$home/_internal/PySide6/Qt/plugins/platforms/libqxcb.so" |
  awk '/=> not found/ { print $1 }' | sort -u | xargs)
[ -z "$missing" ] || printf '%s\n' "The command line works, but the window needs a desktop's libraries: $missing" >&2
