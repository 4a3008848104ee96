#!/bin/sh
# Crawls a site with wget, and writes pages.csv and report.html. Run it in an empty folder.
#   wget-to-report.sh URL [MODEL.rules]
# To try it on this machine, serve one of the made-up sites first:
#   python -m http.server --bind 127.0.0.1 --directory examples/museums/sites/windmill.example
set -eu

# wget exits with 8 if any page is missing, which is no reason to stop.
wget --quiet --recursive --level=inf --no-parent --delete-after --no-directories --warc-file=crawl "$1" || [ $? = 8 ]
hypertools classify crawl.warc.gz --model "${2:-builtin:page-types}" -o pages.csv --report report.html
