#!/bin/sh
# Lists the pages that are new, gone or of another class since the last crawl.
#   changes.sh OLD_CRAWL NEW_CRAWL [OPTION]...
set -eu
old=$1 new=$2
shift 2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

hypertools --quiet classify "$old" "$@" -o "$work/old.tsv"
hypertools --quiet classify "$new" "$@" -o "$work/new.tsv"
printf 'change\turl\twas\tis\n'
awk -F '\t' -v OFS='\t' '
  FNR == 1 { next }
  NR == FNR { was[$1] = $4; next }
  !($1 in was) { print "new", $1, "", $4; next }
  was[$1] != $4 { print "changed", $1, was[$1], $4 }
  { delete was[$1] }
  END { for (url in was) print "gone", url, was[url], "" }
' "$work/old.tsv" "$work/new.tsv" | sort
