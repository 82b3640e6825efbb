/* The job's ranks on this host. The supervisor gathers them once; each worker inherits that. */
#ifndef MPIT_DAEMON_HOST_H
#define MPIT_DAEMON_HOST_H

#include <sys/types.h>

#include "core/report.h"
#include "net/page.h"
#include "net/roll.h"
#include "store/logs.h"

struct member {
    struct page *page;
    pid_t pid;
    int pid_fd; /* -1 on a kernel without them */
    bool gone;
    const char *command, *directory;

    /* The call that the sampler last saw, and since when it has been that very call. */
    struct {
        const struct lane *lane;
        uint32_t call;
        uint64_t count;
        int64_t since;
    } seen;
};

struct host {
    char id[JOB_ID_LENGTH + 1];
    char name[256];
    char log[PATH_MAX]; /* empty if it could not be created */
    double started;
    const char *launcher;
    int control; /* the listening socket */
    struct roll *roll;
    struct member *members; /* by rank */
    size_t count;
    struct report text; /* owns the strings above */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name */
#define FOR_EACH_MEMBER(each, host)                                                                \
    for (struct member *each = (host)->members; each < (host)->members + (host)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Names the job, then takes in ranks on the listener until the roll call is over. */
int host_gather(struct host *host, int listener);

/* Notices which processes have gone. */
void host_check(struct host *host);
/* running, finished or died */
const char *member_state(const struct member *member);
/* The job's state, and whether all of its ranks here are past their last MPI call. */
const char *host_state(const struct host *host);
bool host_is_over(const struct host *host);

/* What a rank says it has used, held within the page's bounds. */
uint32_t member_lanes(const struct member *member);
uint32_t member_slots(const struct member *member);

#endif
