# `make demo`: the tutorial's path on made-up sites. First a shop and a clinic with no labels; then
# five museums, of which four are labelled and windmill.example is new.

TODAY := examples/today
MUSEUMS := examples/museums
D := $(OUT)/demo
DEMO_LABELS := $(MUSEUMS)/labels.csv
DEMO_INDEX := $(D)/index/_manifest.json
DEMO_SYSTEMS := $(addprefix $(D)/,foil-words.csv foil.csv weighted.csv weighted-hubs.csv)

demo: $(D)/pages.csv $(D)/answered.csv $(D)/own-pages.csv
demo: $(D)/foil.rules $(D)/model.rules $(DEMO_SYSTEMS) $(D)/curators.csv $(D)/facts.nt $(D)/report.html
	@printf '\n== With no labels: the largest groups of pages, and their classes\n'
	@$(HT) groups $(D)/today/index --scores $(D)/pages.csv | awk -F '\t' '$$3 > 3' | cut -f 2-4
	@printf '\n== Why a page is what it is\n'
	@$(HT) explain builtin:page-types $(D)/today/index http://fernhill.example/products/whetstone/
	@printf '\n== After seven answers for each site\n'
	@$(HT) groups $(D)/today/index --scores $(D)/answered.csv | awk -F '\t' '$$3 > 3' | cut -f 2-4
	@printf '\n== Classes of your own, from three URL patterns\n'
	@$(HT) groups $(D)/today/index --site fernhill.example --scores $(D)/own-pages.csv | cut -f 2-4
	@printf '\n== A model for many sites: its first rules for staff\n'
	@grep -m 4 '^weight(staff' $(D)/model.rules
	@printf '\n== Leaving each site out in turn. Words alone cannot tell staff from volunteers\n'
	@$(HT) evaluate $(DEMO_SYSTEMS) --labels $(DEMO_LABELS) --summary
	@printf '\n== The papers: clauses learned by FOIL, and why one holds on the new site\n'
	@grep -E '^(% covers|class)' $(D)/foil.rules
	@$(HT) explain $(D)/foil.rules $(D)/index $$(grep -m 1 ',staff,[^,]*,true' $(D)/new-site.csv | cut -d, -f1)
	@printf '\n== A relation, and the pairs that it finds on the new site\n'
	@grep '^relation' $(D)/curator.rules
	@cat $(D)/curators.csv
	@printf '\nThe report is $(D)/report.html\n'

$(D)/pages.csv: $(shell find $(TODAY)/sites -type f) | $(ENV)
	$(HT) classify $(TODAY)/sites --keep $(D)/today -o $@

# A person would run `hypertools label`. Here the example's own labels answer the questions.
$(D)/answers.csv: $(D)/pages.csv
	$(HT) suggest $(D)/today/index --model builtin:page-types --per-site 7 | cut -f 1 | \
	  awk -F , 'NR == FNR { asked[$$1]; next } $$1 in asked' - $(TODAY)/labels.csv > $@

$(D)/answered.csv: $(D)/answers.csv
	$(HT) classify $(D)/today/index --labels $< -o $@

$(D)/own-pages.csv: $(D)/pages.csv
	printf 'url,label\n/products/*,ware\n/blogs/*,story\n/pages/*,rest\n' | \
	  $(HT) classify $(D)/today/index --site fernhill.example --labels - -o $@

$(D)/corpus/_manifest.json: $(wildcard $(MUSEUMS)/sites/*/*) | $(ENV)
	$(HT) ingest $(MUSEUMS)/sites -o $(@D)

$(DEMO_INDEX): $(D)/corpus/_manifest.json
	$(HT) preprocess $(<D) -o $(@D)

$(D)/model.rules: $(DEMO_INDEX) $(DEMO_LABELS)
	$(HT) learn $(<D) --labels $(DEMO_LABELS) -o $@

$(D)/foil.rules: $(DEMO_INDEX) $(DEMO_LABELS)
	$(HT) learn $(<D) --labels $(DEMO_LABELS) --method foil -o $@

$(D)/new-site.csv: $(D)/model.rules $(DEMO_INDEX)
	$(HT) score $< $(D)/index --site windmill.example -o $@

$(D)/foil-words.csv: DEMO_OPTIONS = --method foil --without links
$(D)/foil.csv: DEMO_OPTIONS = --method foil
$(D)/weighted.csv: DEMO_OPTIONS = --models $(D)/folds
$(D)/foil-words.csv $(D)/foil.csv $(D)/weighted.csv: $(DEMO_INDEX) $(DEMO_LABELS)
	$(HT) crossval $(<D) --labels $(DEMO_LABELS) $(DEMO_OPTIONS) -o $@

$(D)/weighted-hubs.csv: $(D)/weighted.csv $(DEMO_INDEX)
	$(HT) hubs $< $(D)/index -o $@

$(D)/curator.rules: $(DEMO_INDEX) $(DEMO_LABELS) $(MUSEUMS)/relations.csv
	$(HT) learn $(<D) --labels $(DEMO_LABELS) --relations $(MUSEUMS)/relations.csv -o $@

$(D)/curators.csv: $(D)/curator.rules $(D)/new-site.csv
	$(HT) score $< $(D)/index --site windmill.example --classes $(D)/new-site.csv -o $@

$(D)/facts.nt: $(D)/new-site.csv $(D)/curators.csv
	$(HT) export $^ --format ntriples -o $@

$(D)/report.html: $(D)/weighted.csv $(D)/foil.csv $(D)/foil-words.csv
	$(HT) report $^ --labels $(DEMO_LABELS) --model $(D)/folds --index $(D)/index -o $@
