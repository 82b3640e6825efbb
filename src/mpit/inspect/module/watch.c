#include "mpit/inspect/module/watch.h"

#include <errno.h>
#include <link.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "mpit/mpi_t/catalog.h"
#include "mpit/mpi_t/cvar.h"
#include "util/base.h"
#include "util/text.h"
#include "vars/measured.h"

enum { OFTEN = 500 };

static struct watch {
    char name[NAME_ROOM];
    const struct cvar *cvar;
    int fd; /* -1 once the variable is gone */
    uint64_t total, counts[PHASE_COUNT];
} watches[PROBE_BATCH];
static size_t watch_count;
static int batch = -1;
static enum phase current;
static volatile sig_atomic_t between_phases;
static bool write_refused;
static const struct plugin *library;

static const char *file_of(char path[PATH_MAX], const char *state, int number)
{
    snprintf(path, PATH_MAX, "%s/%s.%d", text_or(getenv(PROBE_FOLDER), "."), state, number);
    return path;
}

static bool take_batch(struct buffer *names)
{
    char todo[PATH_MAX], taken[PATH_MAX];
    for (int number = 0;; number++) {
        if (rename(file_of(todo, "todo", number), file_of(taken, "taken", number)) == 0) {
            batch = number;
            return buffer_read_file(names, taken, 4096) == 0;
        }
        if (errno != ENOENT || access(taken, F_OK) < 0)
            return false;
    }
}

struct search {
    uint32_t marker;
    int found;
    const void *address;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_W))
            continue;
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers */
        const uint32_t *words = (const uint32_t *)((start + 3) & ~(uintptr_t)3);
        for (size_t i = 0; (uintptr_t)(words + i + 1) <= start + part->p_memsz; i++) {
            if (words[i] == search->marker && ++search->found)
                search->address = words + i;
        }
    }
    return 0;
}

/* With no help from a plugin: writes an unlikely number and looks for the one place that has it. */
static const void *find_storage(const struct cvar *cvar)
{
    struct search search = {.marker = 0x5ca1ab1e};
    struct buffer old = {0};
    if (cvar->storage)
        return cvar->storage;
    if (cvar->type.size >= 4 && cvar->count == 1 && cvar->type.kind != CVAR_DOUBLE &&
        cvar_read(cvar, &old) == 0 && cvar_write(cvar, text_number(search.marker).s) == 0) {
        dl_iterate_phdr(search_object, &search);
        cvar_write(cvar, buffer_text(&old));
    }
    buffer_free(&old);
    return search.found == 1 ? search.address : NULL;
}

void watch_begin(const struct plugin *plugin)
{
    struct buffer names = {0};
    const void *addresses[PROBE_BATCH] = {0};
    int provided;
    library = plugin;
    if (take_batch(&names) && PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS) {
        for (char *rest = names.data, *name;
             watch_count < PROBE_BATCH && (name = strsep(&rest, "\n"));) {
            struct watch *watch = &watches[watch_count];
            text_copy_or_empty(watch->name, sizeof watch->name, name);
            watch->cvar = cvar_named(plugin, name);
            addresses[watch_count] = watch->cvar ? find_storage(watch->cvar) : NULL;
            watch_count += addresses[watch_count] != NULL;
        }
    }
    for (size_t i = 0; i < watch_count; i++)
        watches[i].fd = probe_watchpoint(addresses[i], LESSER(watches[i].cvar->type.size, 4));
    buffer_free(&names);
}

static void add_counts(enum phase phase)
{
    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        uint64_t total;
        if (watch->fd < 0 || read(watch->fd, &total, sizeof total) != sizeof total)
            continue;
        watch->counts[phase] = LESSER(watch->counts[phase] + total - watch->total, OFTEN);
        watch->total = total;
        ioctl(watch->fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

void watch_ease(void)
{
    for (struct watch *watch = watches; !between_phases && watch < watches + watch_count; watch++) {
        uint64_t total;
        if (read(watch->fd, &total, sizeof total) == sizeof total && total - watch->total >= OFTEN)
            ioctl(watch->fd, PERF_EVENT_IOC_DISABLE, 0);
    }
}

void watch_refused(void)
{
    write_refused = true;
}

/* MPI_Init may have unloaded a variable's component, and something else may be there now. */
static void drop_withdrawn(void)
{
    for (struct watch *watch = watches; watch < watches + watch_count; watch++) {
        struct cvar again;
        if (cvar_open(&again, library, watch->cvar->index) == 0)
            cvar_close(&again);
        else
            watch->fd = -1;
    }
}

enum phase watch_phase(enum phase phase)
{
    enum phase ended = current;
    between_phases = true;
    add_counts(ended);
    if (ended == PHASE_INIT)
        drop_withdrawn();
    if (phase == PHASE_FINALIZE && batch >= 0 && library->ops->close_mpi_t) {
        cvar_close_named();
        PMPI_T_finalize();
    }
    add_counts(PHASE_NONE);
    current = phase;
    between_phases = false;
    return ended;
}

static unsigned marks_of(const uint64_t counts[PHASE_COUNT])
{
    return (counts[PHASE_INIT] ? SEEN_INIT : 0U) | (counts[PHASE_COMM] ? SEEN_COMM : 0U) |
           (counts[PHASE_OBJECTS] ? SEEN_OBJECTS : 0U) |
           (counts[PHASE_FIRST_CALLS] > counts[PHASE_CALLS] ? SEEN_SETUP : 0U) |
           (counts[PHASE_CALLS] ? SEEN_CALLS : 0U) | (counts[PHASE_FINALIZE] ? SEEN_FINALIZE : 0U);
}

static void hand_in(struct measured *result, int number)
{
    char path[PATH_MAX];
    struct mpit_error err;
    if (measured_write(result, file_of(path, "done", number), library, &(struct job){0}, &err) < 0)
        fprintf(stderr, "mpit-probe: %s\n", err.text);
    measured_free(result);
}

void watch_end(void)
{
    struct measured result = {0};
    watch_phase(PHASE_NONE);
    for (const struct watch *watch = watches; watch < watches + watch_count; watch++) {
        if (watch->fd >= 0)
            measured_set(&result, watch->name,
                         marks_of(watch->counts) | (write_refused ? SEEN_REFUSED : 0U));
    }
    if (batch >= 0)
        hand_in(&result, batch);
}

void watch_survey(const struct plugin *plugin)
{
    struct report report = {0};
    struct measured result = {0};
    int provided;
    library = plugin;
    if (PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS)
        return;
    catalog_list(&report, plugin, true);
    FOR_EACH (variable, report.variables) {
        if (!variable->value)
            continue;
        bool refused = variable->effect != NULL;
        if (!refused && !same(variable->type, "string")) {
            const struct cvar *cvar = cvar_named(plugin, variable->name);
            refused = !cvar || cvar_write(cvar, variable->value) < 0;
        }
        measured_set(&result, variable->name, refused ? SEEN_REFUSED : 0);
    }
    hand_in(&result, 0);
    report_free(&report);
    cvar_close_named();
    if (plugin->ops->close_mpi_t)
        PMPI_T_finalize();
}
