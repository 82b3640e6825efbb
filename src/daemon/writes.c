#include "daemon/writes.h"

#include "util/base.h"

void writes_resume(struct host *host, const struct report *logged)
{
    FOR_EACH_MEMBER (member, host) {
        member->page->writes.logged = logged ? member->page->writes.logged : 0;
        for (size_t i = 0; logged && i < logged->writes.count; i++) {
            if (logged->writes.rows[i].rank == member->page->rank)
                report_add_copy(&host->writes, TABLE_writes, &logged->writes.rows[i]);
        }
    }
}

void writes_take(struct host *host)
{
    struct report *kept = &host->writes;
    FOR_EACH_MEMBER (member, host) {
        struct write_ring *ring = &member->page->writes;
        uint64_t made = ring->made, next = made - LESSER(made - ring->logged, COUNT_OF(ring->each));
        if (ring->logged == made)
            continue;
        host->missed_writes |= next != ring->logged;
        for (; next != made && kept->writes.count < MOST_WRITES; next++) {
            const struct own_write *write = &ring->each[next % COUNT_OF(ring->each)];
            const char *name = report_printf(kept, "%.*s", NAME_ROOM - 1, write->name);
            const char *value = report_printf(kept, "%.*s", VALUE_ROOM - 1, write->value);
            *REPORT_ADD(kept, writes) = (struct write){write->time, member->page->rank,
                                                       *name ? name : NULL, *name ? value : NULL};
        }
        host->missed_writes |= next != made;
        ring->logged = made;
    }
}
