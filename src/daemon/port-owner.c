#include "daemon/port-owner.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"

/* Listening sockets come first in the table, so it is not read to its end. */
static unsigned long inode_in(const char *table, int port)
{
    enum { LOCAL_ADDRESS = 1, STATE = 3, INODE = 9 };
    FILE *file = fopen(table, "re");
    unsigned long inode = 0;
    for (char line[256]; file && !inode && fgets(line, sizeof line, file);) {
        char *fields[INODE + 1], *rest = NULL;
        size_t count = 0;
        while (count <= INODE && (fields[count] = strtok_r(count ? NULL : line, " ", &rest)))
            count++;
        const char *colon = count > INODE ? strchr(fields[LOCAL_ADDRESS], ':') : NULL;
        if (colon && !same(fields[STATE], "0A"))
            break;
        if (colon && strtol(colon + 1, NULL, 16) == port)
            inode = strtoul(fields[INODE], NULL, 10);
    }
    if (file)
        fclose(file);
    return inode;
}

static bool is_named(int process, const char *name)
{
    char text[32] = "";
    int file = openat(process, "comm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool got = read(file, text, sizeof text - 1) > 0;
    close(file);
    text[strcspn(text, "\n")] = '\0';
    return got && same(text, name);
}

static bool has_socket(int process, unsigned long inode)
{
    char wanted[40];
    snprintf(wanted, sizeof wanted, "socket:[%lu]", inode);
    int folder = openat(process, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *files = folder < 0 ? NULL : fdopendir(folder);
    bool found = false;
    for (struct dirent *file; files && !found && (file = readdir(files));) {
        char target[sizeof wanted] = "";
        found =
            readlinkat(folder, file->d_name, target, sizeof target - 1) > 0 && same(target, wanted);
    }
    if (files)
        closedir(files);
    else if (folder >= 0)
        close(folder);
    return found;
}

int port_owner_open(const char *name, int port)
{
    unsigned long inode = inode_in("/proc/net/tcp", port);
    inode = inode ? inode : inode_in("/proc/net/tcp6", port);
    DIR *all = inode ? opendir("/proc") : NULL;
    int process = -1;
    for (struct dirent *each; all && process < 0 && (each = readdir(all));) {
        struct stat status;
        if (*each->d_name < '1' || *each->d_name > '9' ||
            fstatat(dirfd(all), each->d_name, &status, 0) < 0 || status.st_uid != geteuid())
            continue;
        process = openat(dirfd(all), each->d_name, O_PATH | O_CLOEXEC);
        if (process >= 0 && !(is_named(process, name) && has_socket(process, inode))) {
            close(process);
            process = -1;
        }
    }
    if (all)
        closedir(all);
    return process;
}
