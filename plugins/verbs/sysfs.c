#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "verbs.h"

static int is_shown(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

int sysfs_each(int parent, const char *folder,
               void (*each)(int folder, const char *name, const void *context), const void *context)
{
    int opened = openat(parent, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return -1;
    struct dirent **entries = NULL;
    int count = scandirat(opened, ".", &entries, is_shown, versionsort);
    for (int i = 0; i < count; i++) {
        each(opened, entries[i]->d_name, context);
        free(entries[i]);
    }
    free(entries);
    close(opened);
    return count;
}

struct line sysfs_line(int folder, const char *name)
{
    struct line line = {""};
    int file = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return line;
    if (read(file, line.s, sizeof line.s - 1) > 0)
        line.s[strcspn(line.s, "\n")] = '\0';
    close(file);
    return line;
}
