# `make demo`: every step on the made-up museum sites. Four are labelled; windmill.example is new.

MUSEUMS := examples/museums
D := $(OUT)/demo
DEMO_LABELS := $(MUSEUMS)/labels.csv
DEMO_INDEX := $(D)/index/_manifest.json
DEMO_SYSTEMS := $(addprefix $(D)/,foil-words.csv foil.csv weighted.csv weighted-hubs.csv)

demo: $(D)/foil.rules $(D)/model.rules $(DEMO_SYSTEMS) $(D)/curators.csv $(D)/facts.nt $(D)/report.html
	@printf '\n== Clauses learned by FOIL\n'
	@grep -E '^(% covers|class)' $(D)/foil.rules
	@printf '\n== The first weighted rules for staff, learned by the default method\n'
	@grep -m 4 '^weight(staff' $(D)/model.rules
	@printf '\n== Leaving each site out in turn. Words alone cannot tell staff from volunteers\n'
	@$(HT) evaluate $(DEMO_SYSTEMS) --labels $(DEMO_LABELS) --summary
	@printf '\n== Why a page of the new site is what it is\n'
	@$(HT) explain $(D)/foil.rules $(D)/index $$(grep -m 1 ',staff,[^,]*,true' $(D)/new-site.csv | cut -d, -f1)
	@printf '\n== A relation, and the pairs that it finds on the new site\n'
	@grep '^relation' $(D)/curator.rules
	@cat $(D)/curators.csv
	@printf '\nThe report is $(D)/report.html\n'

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
