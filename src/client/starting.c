#include "client/starting.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/base.h"
#include "util/buffer.h"
#include "util/paths.h"
#include "util/text.h"

enum { START_TIME_FIELD = 22, LONGEST_FILE = 1 << 20 };

static bool read_proc(struct buffer *text, const char *process, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", process, name);
    return buffer_read_file(text, path, LONGEST_FILE) == 0 && text->size;
}

/* The second field of /proc/PID/stat is a name in brackets, which may have spaces. */
static bool is_younger(const char *stat_line, int seconds)
{
    const char *at = strrchr(stat_line, ')');
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return at && now.tv_sec - strtol(at, NULL, 10) / sysconf(_SC_CLK_TCK) <= seconds;
}

/* mpit-run gives the job the full path of the home, even if the user has set none. */
static bool is_our_home(const char *home)
{
    char ours[PATH_MAX];
    return same(home, text_or(getenv("MPIT_HOME"), "")) ||
           (path_in_home_as_given(ours, NULL) == 0 && same(home, ours));
}

static bool is_starting(const char *process, int seconds)
{
    struct buffer line = {0}, environment = {0};
    bool starting = false;
    if (read_proc(&line, process, "stat") && is_younger(buffer_text(&line), seconds) &&
        !strstr(line.data, " (mpitd") && read_proc(&environment, process, "environ")) {
        const char *home = "", *entries = buffer_text(&environment);
        starting = strstr(line.data, " (mpit-run) ");
        for (const char *at = entries; at < entries + environment.size; at += strlen(at) + 1) {
            starting |= starts_with(at, "LD_PRELOAD=") && strstr(at, "libmpit-shim");
            if (starts_with(at, "MPIT_HOME="))
                home = strchr(at, '=') + 1;
        }
        starting &= is_our_home(home);
    }
    buffer_free(&line);
    buffer_free(&environment);
    return starting;
}

bool starting_job_seen(int seconds)
{
    glob_t all = {0};
    bool seen = false;
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc && !seen; i++) {
        const char *process = all.gl_pathv[i];
        struct stat folder;
        seen = strtol(strrchr(process, '/') + 1, NULL, 10) != getpid() &&
               stat(process, &folder) == 0 && folder.st_uid == geteuid() &&
               is_starting(process, seconds);
    }
    globfree(&all);
    return seen;
}
