/* lib/mpit/symbols OBJECT BUILD-ID SINCE FD "ADDRESS...", which symbols.c runs.
 *
 * It is a process of its own because an object may be huge, damaged, or cut short while it is
 * mapped. FD is the parent's descriptor for the object, which outlasts a rebuild. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/reader/reader.h"
#include "util/base.h"
#include "util/text.h"

#define SYSTEM_DEBUG "/usr/lib/debug"

enum { MOST_INHERITED = 1024 };

static const char *object, *build_id;

static bool has_build_id(int fd)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    struct buffer hex = {0};
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&hex, "%02x", ((const unsigned char *)bytes)[i]);
    /* A page has room for only the start of a very long one. */
    bool matches = *build_id ? starts_with(buffer_text(&hex), build_id) : !hex.size;
    buffer_free(&hex);
    elf_end(elf);
    return matches;
}

/* Gives -1, with errno 0 if the file is there but is another one. */
static int open_matching(const char *path, double since)
{
    struct stat about;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || (fstat(fd, &about) == 0 && S_ISREG(about.st_mode) && has_build_id(fd) &&
                   (*build_id || since <= 0 || (double)about.st_mtime <= since)))
        return fd;
    close(fd);
    errno = 0;
    return -1;
}

/* Not libdw's standard search, which ends by asking debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {SYSTEM_DEBUG, ""}};
    int fd = dwfl_build_id_find_debuginfo(module, data, name, base, file, link, checksum, found);
    /* Without a checksum, the link is to the file that dwz shares between objects. */
    for (size_t i = 0; fd < 0 && link && checksum && *build_id && i < COUNT_OF(places); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s%s/%s", places[i][0],
                 (int)(strrchr(object, '/') - object), object, places[i][1], link);
        fd = same(path, object) ? -1 : open_matching(path, 0);
        if (fd >= 0)
            *found = strdup(path);
    }
    return fd;
}

static int complain(const char *what)
{
    struct buffer text = {0};
    text_printable(&text, object);
    printf("%s %s\n", buffer_text(&text), what);
    buffer_free(&text);
    return 1;
}

static void leave_parent(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int fd = STDERR_FILENO + 1; fd < MOST_INHERITED; fd++)
        close(fd);
}

int main(int argc, char **argv)
{
    if (argc != 6 || *argv[1] != '/') {
        fputs("This is a part of mpit, which runs it to name the places in a program.\n", stderr);
        return 2;
    }
    leave_parent();
    setvbuf(stdout, NULL, _IOLBF, 0);
    elf_version(EV_CURRENT);
    object = argv[1];
    build_id = argv[2];
    char held[64];
    snprintf(held, sizeof held, "/proc/%d/fd/%s", getppid(), argv[4]);
    int fd = *build_id ? open_matching(held, 0) : -1;
    if (fd < 0 && (fd = open_matching(object, strtod(argv[3], NULL))) < 0)
        return complain(!errno            ? "is no longer the file that the job ran"
                        : errno == ENOENT ? "is not there"
                                          : "cannot be opened");

    static char *folders;
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .debuginfo_path = &folders};
    if (asprintf(&folders, "%s:" SYSTEM_DEBUG, text_or(getenv("MPIT_DEBUG_PATH"), "")) < 0)
        return complain("cannot be read: out of memory");
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, object, object, fd, 0, true);
    if (!module || dwfl_report_end(session, NULL, NULL) != 0)
        return complain("is not a program or library that libdw can read");
    for (char *at = argv[5], *end;; at = end) {
        Dwarf_Addr address = strtoull(at, &end, 16);
        if (end == at)
            break;
        print_names(module, address);
    }
    dwfl_end(session);
    return 0;
}
