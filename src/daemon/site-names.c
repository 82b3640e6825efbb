#include "daemon/site-names.h"

#include "daemon/sites-merge.h"
#include "daemon/sites.h"
#include "util/base.h"

#define PATIENCE (NS_PER_S / 5)
#define FIRST_LOOK (NS_PER_S / 2)
#define LAST_LOOK (16 * NS_PER_S) /* the log is soon written anyway */
#define LONGEST_STAY (60 * NS_PER_S)

static bool await_names(struct site_names *names, struct symbols *symbols, bool patient)
{
    if (!names->pending_since)
        names->pending_since = clock_ns();
    if (symbols_wait(symbols, patient ? names->pending_since + PATIENCE : 0))
        names->pending_since = 0;
    return !names->pending_since;
}

bool site_names_fill(struct site_names *names, struct symbols *symbols, struct report *report,
                     bool patient)
{
    if (names->pending_since && symbols_wait(symbols, 0))
        names->pending_since = 0;
    bool whole = sites_name(report, symbols);
    if (!whole) {
        await_names(names, symbols, patient);
        whole = sites_name(report, symbols);
    }
    sites_merge(report, MOST_SITES);
    return whole;
}

bool site_names_update(struct site_names *names, struct symbols *symbols, const struct host *host)
{
    int64_t now = clock_ns();
    if (names->look_interval <= LAST_LOOK && now >= names->next_look) {
        struct report here = {0};
        if (names->look_interval)
            sites_report(host, &here);
        site_names_fill(names, symbols, &here, false);
        report_free(&here);
        names->look_interval = GREATER(2 * names->look_interval, FIRST_LOOK);
        names->next_look = now + names->look_interval;
    }
    if (names->pending_since && !await_names(names, symbols, false))
        return false;
    bool have_come = names->log_lacks_some;
    names->log_lacks_some = false;
    return have_come;
}

bool site_names_are_coming(const struct site_names *names)
{
    return names->log_lacks_some &&
           (!names->pending_since || clock_ns() - names->pending_since < LONGEST_STAY);
}
