/* The job's ranks on this host. The supervisor gathers them once; each worker inherits that. */
#ifndef MPIT_DAEMON_HOST_H
#define MPIT_DAEMON_HOST_H

#include <sys/types.h>

#include "daemon/idle.h"
#include "model/report.h"
#include "net/handshake.h"
#include "net/overlay.h"
#include "net/page.h"
#include "store/logs.h"

struct member {
    struct page *page;
    pid_t pid;   /* 0 if it is outside the daemon's PID namespace */
    int pid_fd;  /* -1 on a kernel without them */
    int proc_fd; /* its folder in /proc; see process.h */
    int socket;  /* by which it came, while ranks are taken in */
    bool gone;
    const char *command, *directory;

    /* The call that the last look found, and the clock_ns() at which it began. */
    struct {
        const struct thread_stats *stats;
        uint32_t call;
        int64_t since;
    } seen;
    struct idle idle;
};

struct host {
    char id[JOB_ID_LENGTH + 1]; /* empty but at the head, as are the log and the control socket */
    char name[256];
    struct log_entry log; /* the worker creates the file */
    double started;
    const char *launcher, *launcher_environment, *launch_cpus; /* see process_launcher() */
    const char *input;
    int control; /* the listening socket */
    struct handshake *handshake;
    struct member *members; /* by rank */
    size_t count;
    struct report text; /* owns the strings above */
    /* The newest attempt of each ticket, in memory that outlives a worker. */
    struct ticket_terms *attempts;

    struct tree_place tree_place;
    struct keys keys;
    int port;                  /* the listening socket, if tree_place.own has a port */
    struct mpit_error problem; /* why tree_place.own has no key */

    /* Each worker's own. */
    bool is_replacement; /* there was a worker before it */
    int64_t next_look, alert_until;
    struct report writes;
    bool missed_writes;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name */
#define FOR_EACH_MEMBER(each, host)                                                                \
    for (struct member *each = (host)->members; each < (host)->members + (host)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Takes in ranks on the listener until the handshake and the connecting of hosts are over. */
int host_gather(struct host *host, int listener);
/* Makes keys, and opens a port unless the host is a leaf of the tree. */
void host_join_network(struct host *host);

/* Looks at the ranks, if that is due. Gives the clock_ns() when it next is. */
int64_t host_tick(struct host *host);
/* Makes a look due now, and often for a while: something has happened, and more may follow. */
void host_alert(struct host *host);
void host_sort_members(struct host *host);
/* Notices which processes have gone. */
void host_check(struct host *host);
/* Whether all ranks here are past their last MPI call. */
bool host_is_over(const struct host *host);

/* SIGTERM, which a batch system sends to the ranks too, leaves a moment to log their end. */
void host_note_sigterm(int signal);
bool host_got_sigterm(void);
double host_sigterm_time(void); /* a clock_wall(), if it did */
bool host_must_stop(void);

enum rank_state member_state(const struct member *member);
/* NULL if it is not a member of that communicator. */
struct slot *member_slot_of(const struct member *member, uint64_t id);
/* What a rank says it has used, held within the page's bounds. */
uint32_t member_threads(const struct member *member);
uint32_t member_slots(const struct member *member);

#endif
