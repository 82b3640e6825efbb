#include "doctor/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/resource.h>

#include "util/base.h"
#include "util/spawn.h"
#include "util/text.h"

enum { LOADER_SECONDS = 120 };

static Dl_info about_loader(void)
{
    Dl_info info = {0};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers */
    dladdr((void *)_r_debug.r_ldbase, &info);
    return info;
}

const char *loader_path(void)
{
    return about_loader().dli_fname;
}

int loader_machine(void)
{
    const ElfW(Ehdr) *header = about_loader().dli_fbase;
    return header->e_machine;
}

/* With LD_WARN the loader would relocate the files, which runs some of their code. */
bool loader_ask(struct buffer *answer, const char *file, const char *preload, const char *folders)
{
    struct buffer preloading = {0}, searching = {0};
    const char *own = text_or(getenv("LD_LIBRARY_PATH"), "");
    buffer_printf(&preloading, "LD_PRELOAD=%s", preload);
    buffer_printf(&searching, "LD_LIBRARY_PATH=%s%s%s", folders, *folders && *own ? ":" : "", own);
    const char *environment[] = {"LD_TRACE_LOADED_OBJECTS=1",
                                 "LD_DEBUG=libs",
                                 "LD_DEBUG_OUTPUT",
                                 "LD_AUDIT",
                                 "LD_WARN",
                                 preloading.data,
                                 searching.data,
                                 NULL};
    struct child loader = {.argv = (const char *[]){loader_path(), file, NULL},
                           .environment = environment,
                           .captured = true,
                           .seconds = LOADER_SECONDS};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a library that is cut short crashes it */
    bool answered = spawn_run(&loader);
    *answer = loader.output;
    buffer_add(answer, "", 0);
    buffer_free(&preloading);
    buffer_free(&searching);
    return answered;
}

const char *loader_search(const struct buffer *answer, const char *name)
{
    char heading[PATH_MAX];
    snprintf(heading, sizeof heading, "\tfind library=%s [", name);
    return strstr(buffer_text(answer), heading);
}

/* Each line is a process id, a tab and the text. The lines of one search are indented. */
bool loader_next_try(const char **search, char path[PATH_MAX])
{
    static const char trying[] = "\t  trying file=";
    for (const char *line = *search;
         (line = strchr(line, '\n')) && (line = strchr(line, '\t')) && line[1] == ' ';) {
        bool is_file = starts_with(line, trying);
        if (is_file || starts_with(line, "\t search cache=")) {
            *search = line += strlen(trying);
            text_part_or_empty(path, PATH_MAX, line, is_file ? strcspn(line, "\n") : 0);
            return true;
        }
    }
    return false;
}
