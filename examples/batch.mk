# Scores every crawl in a folder, and redoes only what a new crawl or a new model needs.
# It needs GNU make and find.
#   make -f batch.mk -j2 CRAWLS=crawls MODEL=model.rules

CRAWLS ?= crawls
MODEL ?= model.rules
NAMES := $(notdir $(wildcard $(CRAWLS)/*))

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: always

all.csv: $(NAMES:%=scores/%.csv)
	awk 'NR == 1 || FNR > 1' $^ > $@

# A folder's time says nothing of the pages deep in it. Its listing is rewritten only if it differs.
listings/%.txt: always
	@mkdir -p $(@D)
	@find -L $(CRAWLS)/$* -type f -printf '%p %s %T@\n' | sort > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# A folder's manifest is written last, so it stands for the folder.
corpora/%/_manifest.json: listings/%.txt
	hypertools ingest $(CRAWLS)/$* --jobs 1 -o $(@D)

indexes/%/_manifest.json: corpora/%/_manifest.json
	hypertools preprocess $(<D) --jobs 1 -o $(@D)

scores/%.csv: indexes/%/_manifest.json $(MODEL)
	hypertools score $(MODEL) $(<D) --best --jobs 1 -o $@
