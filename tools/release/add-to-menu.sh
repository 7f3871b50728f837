#!/bin/sh
# Put this folder's LogitDesk in your applications menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/logitdesk.desktop"
    printf 'Exec="%s/LogitDesk" %%f\nIcon=%s/_internal/resources/icons/logitdesk.svg\n' "$here" "$here"
} >"$data/applications/logitdesk.desktop"
cp "$here/logitdesk.xml" "$data/mime/packages/"
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "LogitDesk is in your applications menu."
