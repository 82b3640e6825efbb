#include "daemon/kvs-folder.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/kvs-entry.h"
#include "util/base.h"
#include "util/paths.h"
#include "util/text.h"

/* An entry is a symbolic link, which appears whole or not at all. Opening the folder makes NFS
 * forget that a name was not there. */
static bool act(const char *folder, struct kvs_entry *kvs_entry)
{
    if (kvs_entry->action == KVS_ENTRY_POST)
        path_make_directory(folder, NULL);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = kvs_entry->action == KVS_ENTRY_POST
                    ? symlinkat(kvs_entry->text, fd, kvs_entry->name) == 0
                : kvs_entry->action == KVS_ENTRY_READ
                    ? readlinkat(fd, kvs_entry->name, kvs_entry->text, KVS_ENTRY_ROOM - 1) > 0
                    : unlinkat(fd, kvs_entry->name, 0) == 0;
    close(fd);
    return done;
}

int kvs_folder_serve(int socket)
{
    char folder[PATH_MAX];
    const char *chosen = getenv("MPIT_ROLL_DIR");
    if (chosen && *chosen ? !text_copy(folder, sizeof folder, chosen)
                          : path_in_home(folder, "running", NULL) < 0)
        return -1;
    for (struct kvs_entry kvs_entry;
         recv(socket, &kvs_entry, sizeof kvs_entry, 0) == sizeof kvs_entry;) {
        kvs_entry.name[sizeof kvs_entry.name - 1] = kvs_entry.text[sizeof kvs_entry.text - 1] =
            '\0';
        kvs_entry.done = act(folder, &kvs_entry);
        bool heard = send(socket, &kvs_entry, sizeof kvs_entry, MSG_NOSIGNAL) == sizeof kvs_entry;
        if (!heard && kvs_entry.done && kvs_entry.action == KVS_ENTRY_POST) {
            kvs_entry.action = KVS_ENTRY_TAKE_DOWN; /* the rank gave up on it, and never will */
            act(folder, &kvs_entry);
        }
    }
    return 0;
}
