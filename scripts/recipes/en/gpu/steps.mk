# All of the text is labelled. One student learns from a large teacher, and then forks.
LABELLED_TEXT := $(EN)/text
LISTINGS := 60000
# Its rows are longer than the CPU route's.
FINISHING_OPTIONS := --window_words 140

$(EN)/teacher/begun: $(LABELLED_TEXT)/labelled
$(EN)/shared/begun: $(EN)/teacher/done
$(EN)/speech/begun $(EN)/names/begun: $(EN)/shared/done

$(TAGGERS:=/start/done): $(EN)/%/start/done: $(EN)/names/done
	$(RUN)/bundle.py extract-head --model $(<D) --head $(HEAD) --output_dir $(@D)
	touch $@
