#include "client/home.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/task.h"

#define TIMEOUT (NS_PER_S / 2)

/* Opening a folder reaches the server, where a look at its name may be answered from a cache. */
static void try_home(void *real)
{
    char path[PATH_MAX];
    path_in_home(real, NULL, NULL);
    int folder =
        path_in_home(path, "jobs", NULL) < 0 ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        close(folder);
}

bool home_answers(char *real)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct task *trying;
    static char path[PATH_MAX];
    pthread_mutex_lock(&lock);
    if (!trying && !(trying = task_start(try_home, path, sizeof path)))
        try_home(path);
    bool answers = !trying || task_finish(&trying, path, task_started(trying) + TIMEOUT);
    if (answers && real)
        memcpy(real, path, sizeof path);
    pthread_mutex_unlock(&lock);
    return answers;
}
