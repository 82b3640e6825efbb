# The style sheet of mpit-report --html, as the bytes of a C array.

$(BUILD)/gen/html-style.inc: src/report/html.css
	$(call say,GEN) od -An -v -td1 $< | sed -E 's/[0-9]+/&,/g' >$@
$(BUILD)/obj/src/report/html.o $(BUILD)/tidy/src/report/html.c.ok: $(BUILD)/gen/html-style.inc
