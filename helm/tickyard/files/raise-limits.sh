# Usage: raise-limits.sh BYTES FILE...
# It raises the number in each file to BYTES, and leaves a higher one as it is.
set -eu
bytes=$1
shift
for file; do
  current=$(cat "$file")
  if [ "$current" -lt "$bytes" ]; then
    echo "$bytes" >"$file"
  fi
done
