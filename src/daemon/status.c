#include "daemon/status.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/control.h"
#include "net/local.h"
#include "util/base.h"
#include "util/task.h"

static _Atomic char status = STATUS_RUNNING;
static struct task *server; /* which lasts as long as the process */

static void serve(void *data)
{
    int listener = *(int *)data;
    for (;;) {
        poll(&(struct pollfd){listener, POLLIN, 0}, 1, -1);
        int socket = local_accept(listener);
        if (socket >= 0) {
            send(socket, &(char){status}, 1, MSG_NOSIGNAL);
            close(socket);
        } else if (errno != EACCES && errno != EAGAIN) {
            sleep_ns(100 * NS_PER_MS); /* out of descriptors */
        }
    }
}

void status_open(const struct host *host)
{
    char name[64];
    control_status_name(name, host->id);
    int listener = local_listen(name);
    if (listener >= 0 && !(server = task_start(serve, &listener, sizeof listener)))
        close(listener);
}

void status_set_ended(void)
{
    status = STATUS_ENDED;
}
