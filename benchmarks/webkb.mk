# `make webkb`: the experiments of the thesis and of the 1998 paper. docs/reproduction.md reads them.

W := $(OUT)/webkb
WEBKB_URL := http://www.cs.cmu.edu/afs/cs.cmu.edu/project/theo-20/www/data/webkb-data.gtar.gz
ARCHIVE := $(or $(wildcard $(HYPERTOOLS_DATA)/webkb-data.gtar.gz),$(OUT)/webkb-data.gtar.gz)
PAIRS := $(wildcard $(HYPERTOOLS_DATA)/webkb-relations.csv)
LABELS ?= $(W)/corpus/labels.csv

INDEX := $(W)/index/_manifest.json
SITES := cornell texas washington wisconsin
FOUR := --class student --class course --class faculty --class project
scores = $(1:%=$(W)/scores/%.parquet)

# The options of `crossval` for each system.
OPTIONS.weighted :=
OPTIONS.bayes := --method bayes
OPTIONS.knn := --method knn
OPTIONS.bayes-merged := --method bayes --representation 2
OPTIONS.knn-merged := --method knn --representation 2
OPTIONS.bayes-neighbours := --method bayes --representation 3
OPTIONS.knn-neighbours := --method knn --representation 3
OPTIONS.foil-words := --method foil --without links
OPTIONS.foil := --method foil --patterns --models $(W)/models/foil
OPTIONS.foil-two-out := --method foil --patterns --leave-out 2 --models $(W)/models/foil-two-out
OPTIONS.simple-hybrid := --method hybrid --thesis-form --models $(W)/models/simple-hybrid
OPTIONS.hybrid := --method hybrid
OPTIONS.pilfs := --method pilfs --models $(W)/models/pilfs
OPTIONS.pilfs-thesis := --method pilfs --thesis-form
OPTIONS.pilfs-thesis-no-words := --method pilfs --thesis-form --no-word-literals
LEARNED := $(patsubst OPTIONS.%,%,$(filter OPTIONS.%,$(.VARIABLES)))

SYSTEMS := bayes bayes-merged bayes-neighbours knn knn-merged knn-neighbours foil-words foil \
  foil-hubs1 foil-hubs2 foil-best-pattern foil-all-patterns foil-two-out foil-two-out-hubs2 \
  simple-hybrid hybrid pilfs-thesis pilfs-thesis-no-words pilfs weighted weighted-hubs
FIGURES := 3.3-3.6 3.8 3.9 3.10-3.11 4.2-4.5 5.2-5.5 5.6-5.7 5.8-5.11
FIVE_CLASSES := foil knn-micro knn-macro

.PHONY: webkb
webkb: $(W)/tables/3.5.md $(W)/tables/summary.txt $(W)/tables/thesis.md $(W)/tables/five-classes.txt \
  $(FIGURES:%=$(W)/figures/%.png) $(if $(PAIRS),$(W)/tables/relations.md)
	@printf '\nLeaving one university out; student, course, faculty and project:\n'
	@cat $(W)/tables/summary.txt
	@$(if $(PAIRS),cat $(W)/tables/relations.md,echo "The 1998 paper's Table 3 is skipped: CMU's archive lacks the pairs, and HYPERTOOLS_DATA has no webkb-relations.csv.")
	@printf '\nAll tables and figures are in $(W)/tables and $(W)/figures.\n'

$(OUT)/webkb-data.gtar.gz:
	mkdir -p $(@D)
	$(PYTHON) -c 'import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])' $(WEBKB_URL) $@

$(W)/corpus/_manifest.json: $(ARCHIVE) | $(ENV)
	$(HT) ingest $< --exclude-site misc -o $(@D)

$(W)/corpus/labels.csv: | $(W)/corpus/_manifest.json ;

$(INDEX): $(W)/corpus/_manifest.json
	$(HT) preprocess $(<D) -o $(@D)

$(call scores,$(LEARNED)): $(W)/scores/%.parquet: $(INDEX) $(LABELS)
	$(HT) crossval $(<D) --labels $(LABELS) $(FOUR) $(OPTIONS.$*) -o $@

# Chapter 5: hubs.
$(W)/scores/%-hubs.parquet: $(W)/scores/%.parquet
	$(HT) hubs $< $(W)/index -o $@
$(W)/scores/%-hubs1.parquet: $(W)/scores/%.parquet
	$(HT) hubs $< $(W)/index --algorithm 1 -o $@
$(W)/scores/%-hubs2.parquet: $(W)/scores/%.parquet
	$(HT) hubs $< $(W)/index --algorithm 2 -o $@

# Each site is refined with the patterns that were learned without it.
$(call scores,foil-best-pattern): USE := best
$(call scores,foil-all-patterns): USE := all
$(call scores,foil-best-pattern foil-all-patterns): $(call scores,foil) benchmarks/thesis.py
	$(BIN)/python benchmarks/thesis.py patterns $(W) $(LABELS) $@ $(USE)

# Section 3.5: five classes.
$(W)/five-classes.csv: $(LABELS)
	sed -E 's/,(staff|department)\r?$$/,other/' $< > $@

FIVE.foil := --method foil
FIVE.knn-micro := --method knn --neighbours 30 --weighting bn --features 4000
FIVE.knn-macro := --method knn --neighbours 5 --weighting bn --features 8000
$(W)/five/%.parquet: $(INDEX) $(W)/five-classes.csv
	$(HT) crossval $(<D) --labels $(W)/five-classes.csv $(FIVE.$*) -o $@

$(W)/tables/five-classes.txt: $(FIVE_CLASSES:%=$(W)/five/%.parquet)
	mkdir -p $(@D)
	$(HT) evaluate $^ --labels $(W)/five-classes.csv --summary --confusion > $@

$(W)/figures/3.10-3.11.png: $(FIVE_CLASSES:%=$(W)/five/%.parquet)
	$(HT) evaluate $^ --labels $(W)/five-classes.csv --curve s-cut --curve r-cut --plot $@ > /dev/null

$(W)/tables/3.5.md: $(INDEX) $(W)/five-classes.csv benchmarks/thesis.py
	$(BIN)/python benchmarks/thesis.py knn $(W) $(W)/five-classes.csv $@

# Tables, and figures under the thesis's numbers.
$(W)/tables/summary.txt: $(call scores,$(SYSTEMS))
	mkdir -p $(@D)
	$(HT) evaluate $^ --labels $(LABELS) --summary > $@

$(W)/tables/thesis.md: $(call scores,$(SYSTEMS)) benchmarks/thesis.py
	$(BIN)/python benchmarks/thesis.py tables $(W) $(LABELS) $@

$(W)/figures/5.6-5.7.png: $(call scores,foil foil-hubs2) benchmarks/thesis.py
	$(BIN)/python benchmarks/thesis.py matched $(W) $(LABELS) $@

$(W)/figures/3.3-3.6.png: $(call scores,foil foil-words knn bayes)
$(W)/figures/3.8.png: $(call scores,foil bayes bayes-merged bayes-neighbours)
$(W)/figures/3.9.png: $(call scores,foil knn knn-merged knn-neighbours)
$(W)/figures/4.2-4.5.png: $(call scores,foil pilfs-thesis pilfs-thesis-no-words pilfs)
$(W)/figures/5.2-5.5.png: $(call scores,foil foil-hubs2 foil-two-out foil-two-out-hubs2)
$(W)/figures/5.8-5.11.png: $(call scores,foil foil-hubs2 foil-best-pattern foil-all-patterns)
$(patsubst %,$(W)/figures/%.png,$(filter-out 3.10-3.11 5.6-5.7,$(FIGURES))):
	$(HT) evaluate $^ --labels $(LABELS) --plot $@ > /dev/null

# The 1998 paper's Table 3, with true classes and with those that the default method predicts.
$(W)/relations/classes.parquet: $(INDEX) $(LABELS)
	$(HT) crossval $(<D) --labels $(LABELS) -o $@

RELATE.foil := --method foil
RELATE.foil-m := --method foil --heuristic m-estimate
RELATE.path-mcp := --method path-mcp
$(W)/relations/true-%.parquet: $(INDEX) $(LABELS) $(PAIRS)
	$(HT) crossval $(<D) --labels $(LABELS) --relations $(PAIRS) $(RELATE.$*) --models $(W)/models/relations-$* -o $@
$(W)/relations/predicted-%.parquet: $(W)/relations/classes.parquet $(PAIRS)
	$(HT) crossval $(W)/index --labels $(LABELS) --relations $(PAIRS) $(RELATE.$*) --classes $< -o $@

$(W)/tables/relations.md: $(foreach k,true predicted,$(foreach m,foil foil-m path-mcp,$(W)/relations/$k-$m.parquet)) benchmarks/thesis.py
	$(BIN)/python benchmarks/thesis.py relations $(W) $(PAIRS) $@
