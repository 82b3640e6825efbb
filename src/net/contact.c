#include "net/contact.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"
#include "util/paths.h"
#include "util/spawn.h"
#include "util/text.h"

#define FOLDER "running"
#define FORGOTTEN (7 * 86400.0)

static int path_of(char path[PATH_MAX], const char *id, const char *ending, struct mpit_error *err)
{
    char relative[NAME_MAX + 32];
    snprintf(relative, sizeof relative, FOLDER "/%.255s%s", id, ending);
    return path_in_home(path, relative, err);
}

static bool is_private(int fd, struct stat *file)
{
    return fstat(fd, file) == 0 && S_ISREG(file->st_mode) && file->st_uid == geteuid() &&
           !(file->st_mode & 077);
}

static int open_file(const char *id, int flags)
{
    char path[PATH_MAX];
    return path_of(path, id, "", NULL) < 0
               ? -1
               : open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

/* The file is lines of a word and a value. Unknown words are for other versions. */
static void put_lines(struct buffer *text, const struct contact *contact)
{
    buffer_printf(text, "host %s\nport %u\nkey %s\npublic %s\nsecret %s\ntrouble %.*s\n",
                  contact->host, contact->endpoint.port, contact->endpoint.key,
                  contact->keys.public_key, contact->keys.secret,
                  (int)strcspn(contact->problem, "\n"), contact->problem);
    for (size_t i = 0; i < ENDPOINT_ADDRESSES && *contact->endpoint.addresses[i]; i++)
        buffer_printf(text, "address %s\n", contact->endpoint.addresses[i]);
}

int contact_write(const char *id, const struct contact *contact, struct mpit_error *err)
{
    char draft[PATH_MAX], path[PATH_MAX];
    if (path_in_home(path, FOLDER, err) < 0 || path_make_directory(path, err) < 0 ||
        path_of(path, id, "", err) < 0 || path_of(draft, id, ".new", err) < 0)
        return -1;
    struct buffer text = {0};
    struct stat file;
    put_lines(&text, contact);
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), status = 0;
    if (fd >= 0 && !is_private(fd, &file))
        status = FAIL(err, "the file system of %s cannot keep a key private", path);
    else if (fd < 0 || text.failed || write(fd, text.data, text.size) != (ssize_t)text.size ||
             rename(draft, path) < 0)
        status = FAIL(err, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (status < 0)
        unlink(draft);
    buffer_free(&text);
    return status;
}

static void take_line(struct contact *contact, const char *word, const char *value)
{
    size_t next = 0;
    while (next < ENDPOINT_ADDRESSES && *contact->endpoint.addresses[next])
        next++;
    contact->port_wanted |= same(word, "knock");
    if (same(word, "host"))
        text_copy_or_empty(contact->host, sizeof contact->host, value);
    else if (same(word, "port"))
        contact->endpoint.port = (uint16_t)strtoul(value, NULL, 10);
    else if (same(word, "key"))
        text_copy_or_empty(contact->endpoint.key, KEY_ROOM, value);
    else if (same(word, "public"))
        text_copy_or_empty(contact->keys.public_key, KEY_ROOM, value);
    else if (same(word, "secret"))
        text_copy_or_empty(contact->keys.secret, KEY_ROOM, value);
    else if (same(word, "trouble"))
        text_shorten(contact->problem, sizeof contact->problem, value);
    else if (same(word, "address") && next < ENDPOINT_ADDRESSES)
        text_copy_or_empty(contact->endpoint.addresses[next], INET6_ADDRSTRLEN, value);
}

/* The file is opened each time, since that is what makes NFS look at it afresh. */
bool contact_read(const char *id, struct contact *contact)
{
    char text[2048] = "", *rest = text;
    struct stat file;
    int fd = open_file(id, O_RDONLY);
    bool good = fd >= 0 && is_private(fd, &file) &&
                clock_wall() - (double)file.st_mtime < CONTACT_LIFETIME &&
                read(fd, text, sizeof text - 1) > 0;
    if (fd >= 0)
        close(fd);
    *contact = (struct contact){0};
    for (char *line; good && (line = strsep(&rest, "\n"));) {
        const char *word = strsep(&line, " ");
        take_line(contact, word, text_or(line, ""));
    }
    return good && *contact->host;
}

void contact_renew(const char *id)
{
    char path[PATH_MAX];
    if (path_of(path, id, "", NULL) == 0)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

void contact_remove(const char *id)
{
    char path[PATH_MAX];
    if (path_of(path, id, "", NULL) == 0)
        unlink(path);
}

/* Whoever reads the command's output must not be kept waiting by a process that is stuck. */
static void close_descriptors(void)
{
    enum { DESCRIPTORS = 1024 };
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        close(fd);
}

static int add_port_request(void *path)
{
    static const char line[] = "knock\n";
    close_descriptors();
    int fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    return fd < 0 || write(fd, line, sizeof line - 1) < 0;
}

static int remove_file(void *path)
{
    close_descriptors();
    return unlink(path) < 0;
}

/* A thread would not do: a process cannot exit while one of its threads waits for a frozen file
 * system. The dashboard comes here again and again, so the number of processes is limited. */
static void in_background(int (*act)(void *path), const char *id)
{
    enum { MOST_PROCESSES = 64 };
    static _Atomic int removals;
    char path[PATH_MAX];
    if ((act == remove_file && removals++ >= MOST_PROCESSES) || path_of(path, id, "", NULL) < 0)
        return;
    spawn_start(&(struct child){.function = act, .context = path, .detached = true}, NULL);
}

void contact_ask_for_port(const char *id)
{
    in_background(add_port_request, id);
}

void contact_discard(const char *id)
{
    in_background(remove_file, id);
}

void contact_list(struct buffer *ids)
{
    char path[PATH_MAX];
    DIR *folder = path_in_home(path, FOLDER, NULL) == 0 ? opendir(path) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat file;
        if (fstatat(dirfd(folder), name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
            !S_ISDIR(file.st_mode) && clock_wall() - (double)file.st_mtime > FORGOTTEN)
            contact_discard(name);
        else if (!name[strspn(name, "0123456789abcdef")])
            buffer_add(ids, name, strlen(name) + 1);
    }
    closedir(folder);
}
