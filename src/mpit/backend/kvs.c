#include "mpit/backend/kvs.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "mpit/backend/rank.h"
#include "net/local.h"
#include "util/paths.h"
#include "util/spawn.h"
#include "util/text.h"

#define FOLDER_WAIT (2 * NS_PER_S)
#define TAKE_DOWN_WAIT (NS_PER_S / 2)

static uint64_t job_key;
static bool uses_folder, is_stalled;
static int helper = -1; /* a socket to mpitd --notices */
static struct buffer posted;

bool kvs_open(void)
{
    job_key = launcher_job_key();
    uses_folder = !launcher_has_names();
    return job_key != 0;
}

bool kvs_is_stalled(void)
{
    return is_stalled;
}

void kvs_close(void)
{
    if (helper >= 0)
        close(helper);
    helper = -1;
}

static void start_helper(void)
{
    char path[PATH_MAX];
    int ends[2];
    if (path_in_tree(path, "bin/mpitd", NULL) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    helper = ends[0];
    const char *argv[] = {path, "--notices", NULL};
    if (spawn_start(&(struct child){.argv = argv, .detached = true, .fd = ends[1]}, NULL) < 0)
        kvs_close();
    close(ends[1]);
}

static bool in_folder(struct kvs_entry *kvs_entry)
{
    if (is_stalled)
        return false;
    if (helper < 0)
        start_helper();
    int64_t timeout = kvs_entry->action == KVS_ENTRY_TAKE_DOWN ? TAKE_DOWN_WAIT : FOLDER_WAIT;
    is_stalled = send(helper, kvs_entry, sizeof *kvs_entry, MSG_NOSIGNAL) != sizeof *kvs_entry ||
                 local_wait(helper, POLLIN, clock_ns() + timeout) < 0 ||
                 recv(helper, kvs_entry, sizeof *kvs_entry, 0) != sizeof *kvs_entry;
    return !is_stalled && kvs_entry->done;
}

/* Errors go to world's handler up to MPI 3.1, and to self's since. */
static bool in_name_service(struct kvs_entry *kvs_entry)
{
    enum kvs_entry_action action = kvs_entry->action;
    MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[COUNT_OF(comms)];
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
        PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    char port[MPI_MAX_PORT_NAME + 1] = "";
    text_copy_or_empty(port, sizeof port, kvs_entry->text);
    int status = action == KVS_ENTRY_POST ? PMPI_Publish_name(kvs_entry->name, MPI_INFO_NULL, port)
                 : action == KVS_ENTRY_READ
                     ? PMPI_Lookup_name(kvs_entry->name, MPI_INFO_NULL, port)
                     : PMPI_Unpublish_name(kvs_entry->name, MPI_INFO_NULL, port);
    text_copy_or_empty(kvs_entry->text, sizeof kvs_entry->text, port);
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_set_errhandler(comms[i], handlers[i]);
        PMPI_Errhandler_free(&handlers[i]);
    }
    return status == MPI_SUCCESS && *port;
}

static bool act(enum kvs_entry_action action, struct kvs_entry *kvs_entry)
{
    kvs_entry->action = action;
    return uses_folder ? in_folder(kvs_entry) : in_name_service(kvs_entry);
}

static struct kvs_entry kvs_entry_named(const char *name)
{
    struct kvs_entry kvs_entry = {0};
    snprintf(kvs_entry.name, sizeof kvs_entry.name, "mpit-%016" PRIx64 "-%s", job_key, name);
    return kvs_entry;
}

bool kvs_post(const char *name, const char *text)
{
    struct kvs_entry kvs_entry = kvs_entry_named(name);
    text_copy_or_empty(kvs_entry.text, sizeof kvs_entry.text, text);
    if (!act(KVS_ENTRY_POST, &kvs_entry))
        return false;
    buffer_add(&posted, &kvs_entry, sizeof kvs_entry);
    return true;
}

bool kvs_read(const char *name, char text[KVS_ENTRY_ROOM])
{
    struct kvs_entry kvs_entry = kvs_entry_named(name);
    return act(KVS_ENTRY_READ, &kvs_entry) && text_copy(text, KVS_ENTRY_ROOM, kvs_entry.text);
}

void kvs_clear(bool finalized)
{
    struct kvs_entry *kvs_entries = (struct kvs_entry *)posted.data;
    for (size_t i = 0; (uses_folder || !finalized) && i < posted.size / sizeof *kvs_entries; i++)
        act(KVS_ENTRY_TAKE_DOWN, &kvs_entries[i]);
    buffer_free(&posted);
    kvs_close();
}
