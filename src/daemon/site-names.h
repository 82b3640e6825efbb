/* When the head looks up the names of call sites, and how long it waits for them. */
#ifndef MPIT_DAEMON_SITE_NAMES_H
#define MPIT_DAEMON_SITE_NAMES_H

#include "daemon/host.h"
#include "symbols/symbols.h"

/* Start it zeroed. */
struct site_names {
    int64_t pending_since; /* 0 while no name is being looked up */
    int64_t next_look, look_interval;
    bool log_lacks_some; /* for the caller to set, when it logs sites whose names are pending */
};

/* Names the report's sites and merges those of one line. If `patient`, it waits a moment for names,
 * but only once for a lookup that is slow. True if none is still pending. */
bool site_names_fill(struct site_names *names, struct symbols *symbols, struct report *report,
                     bool patient);
/* Call often. It looks at this host's sites a few times early in the job, so that their files are
 * opened before anyone rebuilds them. True once, when the names that the log lacks have come. */
bool site_names_update(struct site_names *names, struct symbols *symbols, const struct host *host);
/* Whether a job that has ended is worth staying for. */
bool site_names_are_coming(const struct site_names *names);

#endif
