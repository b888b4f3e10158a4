# Usage: rotate-backups.sh FOLDER KEEP
# It names a finished export after the time, and deletes all but the newest KEEP exports.
set -eu
cd "$1"
mv new.jsonl "tickyard-$(date -u +%Y%m%dT%H%M%SZ).jsonl"
# An export that was killed leaves its temporary file.
rm -f .tickyard-export-*
printf '%s\n' tickyard-????????T??????Z.jsonl | sort -r | tail -n "+$(($2 + 1))" | while read -r old; do
  rm "$old"
done
