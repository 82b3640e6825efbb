#include "daemon/kvs-folder.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/kvs-entry.h"
#include "util/base.h"
#include "util/paths.h"
#include "util/text.h"

/* A notice is a symbolic link, which appears whole or not at all. Opening the folder makes NFS
 * forget that a name was not there. */
static bool act(const char *folder, struct notice *notice)
{
    if (notice->action == NOTICE_POST)
        path_make_directory(folder, NULL);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = notice->action == NOTICE_POST ? symlinkat(notice->text, fd, notice->name) == 0
                : notice->action == NOTICE_READ
                    ? readlinkat(fd, notice->name, notice->text, NOTICE_ROOM - 1) > 0
                    : unlinkat(fd, notice->name, 0) == 0;
    close(fd);
    return done;
}

int notices_serve(int socket)
{
    char folder[PATH_MAX];
    const char *chosen = getenv("MPIT_ROLL_DIR");
    if (chosen && *chosen ? !text_copy(folder, sizeof folder, chosen)
                          : path_in_home(folder, "running", NULL) < 0)
        return -1;
    for (struct notice notice; recv(socket, &notice, sizeof notice, 0) == sizeof notice;) {
        notice.name[sizeof notice.name - 1] = notice.text[sizeof notice.text - 1] = '\0';
        notice.done = act(folder, &notice);
        bool heard = send(socket, &notice, sizeof notice, MSG_NOSIGNAL) == sizeof notice;
        if (!heard && notice.done && notice.action == NOTICE_POST) {
            notice.action = NOTICE_TAKE_DOWN; /* the rank gave up on it, and never will */
            act(folder, &notice);
        }
    }
    return 0;
}
