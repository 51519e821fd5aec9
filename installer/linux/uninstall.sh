#!/usr/bin/env bash
# Removes what install.sh added for this user. It removes no workspace or backup.
set -eu

data=${XDG_DATA_HOME:-$HOME/.local/share}
copy=$HOME/.local/lib/caselight

rm -f "$data/applications/caselight.desktop" "$data/icons/hicolor/scalable/apps/caselight.svg"
for link in "$HOME/.local/bin/caselight" "$HOME/.local/bin/caselight-cli"; do
  [ ! -L "$link" ] || rm "$link"
done
if [ -f "$copy/SHA256SUMS" ]; then
  # Only the bundle's own files go, in case someone has kept a workspace or an export among them.
  (cd "$copy" && cut -c 67- SHA256SUMS | xargs -d '\n' rm -f -- SHA256SUMS)
  find "$copy" -path "$copy/_internal/*" -type l -delete
  find "$copy" -type d -empty -delete
fi
printf '%s\n' "Caselight is removed. Your workspaces and backups are as they were."
[ ! -e "$copy" ] || printf '%s\n' "Files that are not Caselight's own were left in $copy."
