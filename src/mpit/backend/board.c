#include "mpit/backend/board.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/paths.h"
#include "core/text.h"
#include "mpit/backend/launcher.h"
#include "mpit/backend/rank.h"

struct notice {
    char name[64], text[NOTICE_ROOM];
};

enum action { POST, READ, TAKE_DOWN };

static uint64_t job_key;
static char *folder; /* NULL for the name service */
static struct buffer posted;

bool board_open(void)
{
    job_key = launcher_job_key();
    if (!job_key || launcher_has_names())
        return job_key != 0;
    char path[PATH_MAX];
    const char *chosen = getenv("MPIT_ROLL_DIR");
    bool named = chosen && *chosen ? text_copy(path, sizeof path, chosen)
                                   : path_in_home(path, "running", NULL) == 0;
    return named && path_make_directory(path, NULL) == 0 && (folder = realpath(path, NULL));
}

/* A notice is a symbolic link, which appears whole or not at all. Opening the folder makes NFS
 * forget that a name was not there. */
static bool in_folder(enum action action, struct notice *notice)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = action == POST   ? symlinkat(notice->text, fd, notice->name) == 0
                : action == READ ? readlinkat(fd, notice->name, notice->text, NOTICE_ROOM - 1) > 0
                                 : unlinkat(fd, notice->name, 0) == 0;
    close(fd);
    return done;
}

/* Errors go to world's handler up to MPI 3.1, and to self's since. */
static bool in_name_service(enum action action, struct notice *notice)
{
    MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[COUNT_OF(comms)];
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
        PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    char port[MPI_MAX_PORT_NAME + 1] = "";
    text_copy_or_empty(port, sizeof port, notice->text);
    int status = action == POST   ? PMPI_Publish_name(notice->name, MPI_INFO_NULL, port)
                 : action == READ ? PMPI_Lookup_name(notice->name, MPI_INFO_NULL, port)
                                  : PMPI_Unpublish_name(notice->name, MPI_INFO_NULL, port);
    text_copy_or_empty(notice->text, sizeof notice->text, port);
    for (size_t i = 0; i < COUNT_OF(comms); i++) {
        PMPI_Comm_set_errhandler(comms[i], handlers[i]);
        PMPI_Errhandler_free(&handlers[i]);
    }
    return status == MPI_SUCCESS && *port;
}

static bool act(enum action action, struct notice *notice)
{
    return folder ? in_folder(action, notice) : in_name_service(action, notice);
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
    if (!act(POST, &notice))
        return false;
    buffer_add(&posted, &notice, sizeof notice);
    return true;
}

bool board_read(const char *name, char text[NOTICE_ROOM])
{
    struct notice notice = notice_named(name);
    return act(READ, &notice) && text_copy(text, NOTICE_ROOM, notice.text);
}

void board_clear(bool finalized)
{
    struct notice *notices = (struct notice *)posted.data;
    for (size_t i = 0; (folder || !finalized) && i < posted.size / sizeof *notices; i++)
        act(TAKE_DOWN, &notices[i]);
    buffer_free(&posted);
}
