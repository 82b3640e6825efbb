/* A byte that picks what to add up by, then the lines that another user has put in a summary. */
#include "site/totals.h"
#include "util/base.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    if (!size)
        return 0;
    struct totals totals = {.by = (enum total_key)((unsigned char)*data % TOTAL_KEYS)};
    struct job_summary summary;
    struct buffer text = {0};
    buffer_printf(&text, SUMMARY_HEADER "program\tp\nlibrary\tl\ncore_hours\t1\n"
                                        "host\th\t-\t0\t1\t0\nsetting\ts\t-\t0\t1\t0\nfinding\t");
    buffer_add(&text, data + 1, size - 1);
    buffer_printf(&text, "\n" SUMMARY_FOOTER);
    if (!text.failed && job_summary_parse(&summary, text.data, text.size)) {
        totals_add(&totals, &summary, 1);
        totals_add(&totals, &summary, 2);
        totals_sort(&totals);
        FOR_EACH (total, totals.sorted)
            total_main_finding(*total);
    }
    totals_free(&totals);
    buffer_free(&text);
    return 0;
}
