#!/bin/sh
# Crawls a site with wget, and writes report.html. Run it in an empty folder.
#   wget-to-report.sh URL MODEL.rules
# To try it on this machine, serve one of the made-up sites first:
#   python -m http.server --bind 127.0.0.1 --directory examples/museums/sites/windmill.example
set -eu

# wget exits with 8 if any page is missing, which is no reason to stop.
wget --quiet --recursive --level=inf --no-parent --delete-after --no-directories --warc-file=crawl "$1" || [ $? = 8 ]
hypertools ingest crawl.warc.gz -o corpus
hypertools preprocess corpus -o index
hypertools score "$2" index -o scores.parquet
hypertools report scores.parquet --model "$2" --index index -o report.html
