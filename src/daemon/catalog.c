#include "daemon/catalog.h"

#include <sys/mman.h>

#include "model/pack.h"
#include "util/base.h"
#include "vars/variable.h"

void catalog_read(const struct member *member, struct report *report)
{
    struct page *page = member->page;
    if (unpack_shared(report, page->catalog, page->catalog_size, sizeof page->catalog) < 0)
        report_free(report);
    madvise(page->catalog, sizeof page->catalog, MADV_DONTNEED);
}

void catalog_compare(const struct member *member, const struct report *first, struct report *out)
{
    struct report theirs = {0};
    catalog_read(member, &theirs);
    for (size_t i = 0; i < theirs.variables.count; i++) {
        const struct variable *variable = &theirs.variables.rows[i];
        bool same_place =
            i < first->variables.count && same(first->variables.rows[i].name, variable->name);
        const struct variable *other =
            same_place ? &first->variables.rows[i] : variable_find(first, variable->name);
        if (other && !same(other->value, variable->value))
            report_add_copy(
                out, TABLE_rank_values,
                &(struct rank_value){member->page->rank, variable->name, variable->value});
    }
    report_free(&theirs);
}
