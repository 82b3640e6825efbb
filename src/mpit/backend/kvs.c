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

bool board_open(void)
{
    job_key = launcher_job_key();
    uses_folder = !launcher_has_names();
    return job_key != 0;
}

bool board_is_stalled(void)
{
    return is_stalled;
}

void board_close(void)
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
    if (spawn_detached((char *[]){path, "--notices", NULL}, ends[1]) < 0)
        board_close();
    close(ends[1]);
}

static bool in_folder(struct notice *notice)
{
    if (is_stalled)
        return false;
    if (helper < 0)
        start_helper();
    int64_t patience = notice->action == NOTICE_TAKE_DOWN ? TAKE_DOWN_WAIT : FOLDER_WAIT;
    is_stalled = send(helper, notice, sizeof *notice, MSG_NOSIGNAL) != sizeof *notice ||
                 local_wait(helper, POLLIN, clock_ns() + patience) < 0 ||
                 recv(helper, notice, sizeof *notice, 0) != sizeof *notice;
    return !is_stalled && notice->done;
}

/* Errors go to world's handler up to MPI 3.1, and to self's since. */
static bool in_name_service(struct notice *notice)
{
    enum notice_action action = notice->action;
    MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[COUNT_OF(comms)];
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
        PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    char port[MPI_MAX_PORT_NAME + 1] = "";
    text_copy_or_empty(port, sizeof port, notice->text);
    int status = action == NOTICE_POST   ? PMPI_Publish_name(notice->name, MPI_INFO_NULL, port)
                 : action == NOTICE_READ ? PMPI_Lookup_name(notice->name, MPI_INFO_NULL, port)
                                         : PMPI_Unpublish_name(notice->name, MPI_INFO_NULL, port);
    text_copy_or_empty(notice->text, sizeof notice->text, port);
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_set_errhandler(comms[i], handlers[i]);
        PMPI_Errhandler_free(&handlers[i]);
    }
    return status == MPI_SUCCESS && *port;
}

static bool act(enum notice_action action, struct notice *notice)
{
    notice->action = action;
    return uses_folder ? in_folder(notice) : in_name_service(notice);
}

static struct notice notice_named(const char *name)
{
    struct notice notice = {0};
    snprintf(notice.name, sizeof notice.name, "mpit-%016" PRIx64 "-%s", job_key, name);
    return notice;
}

bool board_post(const char *name, const char *text)
{
    struct notice notice = notice_named(name);
    text_copy_or_empty(notice.text, sizeof notice.text, text);
    if (!act(NOTICE_POST, &notice))
        return false;
    buffer_add(&posted, &notice, sizeof notice);
    return true;
}

bool board_read(const char *name, char text[NOTICE_ROOM])
{
    struct notice notice = notice_named(name);
    return act(NOTICE_READ, &notice) && text_copy(text, NOTICE_ROOM, notice.text);
}

void board_clear(bool finalized)
{
    struct notice *notices = (struct notice *)posted.data;
    for (size_t i = 0; (uses_folder || !finalized) && i < posted.size / sizeof *notices; i++)
        act(NOTICE_TAKE_DOWN, &notices[i]);
    buffer_free(&posted);
    board_close();
}
