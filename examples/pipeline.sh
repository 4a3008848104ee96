#!/bin/sh
# hypertools among other Unix tools. Run it in an empty folder.
set -eu
museums=$(dirname "$0")/museums

hypertools ingest "$museums/sites" -o corpus
hypertools preprocess corpus -o index
hypertools learn index --labels "$museums/labels.csv" -o model.rules

echo "The new site, by class:"
hypertools score model.rules index --site windmill.example --best | tail -n +2 | cut -f 3 | sort | uniq -c

echo "Its three least certain pages:"
hypertools score model.rules index --site windmill.example --best | tail -n +2 | sort -g -k 4,4 | cut -f 1,3,4 | sed -n 1,3p

echo "F1 of each class on sites left out:"
hypertools crossval index --labels "$museums/labels.csv" |
  hypertools hubs - index |
  hypertools evaluate - --labels "$museums/labels.csv" --json |
  jq -r '.systems[0].classes | to_entries[] | "\(.key) \(.value.f1)"'
