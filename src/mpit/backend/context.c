#include "mpit/backend/context.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>

#include "launch/recorded.h"
#include "model/pack.h"
#include "mpit/backend/rank.h"
#include "util/elf-notes.h"

void context_note_change(const char *change)
{
    struct env_log *log = *self.front->env_log;
    struct env_entry *entry = env_log_find(log, change);
    const char *value = strchr(change, '=');
    if (entry && value && same(log->text + entry->value, value + 1))
        return;
    if (entry)
        entry->marks |= ENV_REMOVED;
    if ((entry = env_log_add(log, change)))
        entry->marks |= ENV_SET_BY_MPIT;
}

static void mark_launchers_variables(struct env_log *log)
{
    for (struct env_entry *entry = log->entries; entry < log->entries + env_log_count(log);
         entry++) {
        const char *name = log->text + entry->name;
        entry->marks |= recorded_is_for_our_launcher(name)       ? ENV_FOR_LAUNCHER
                        : recorded_may_be_for_our_launcher(name) ? ENV_MAYBE_FOR_LAUNCHER
                                                                 : 0U;
    }
}

static const char *role_of(const char *path)
{
    const char *name = basename(path);
    return starts_with(name, "libucp.so")      ? "ucx"
           : starts_with(name, "libfabric.so") ? "libfabric"
                                               : NULL;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++) {
        if (each->p_type == PT_LOAD && address - object->dlpi_addr - each->p_vaddr < each->p_memsz)
            return true;
    }
    return false;
}

static int add_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct report *report = data;
    char program[PATH_MAX] = "", id[BUILD_ID_ROOM];
    struct software row = {.path = object->dlpi_name};
    if (!report->software.count) { /* it comes first */
        row.role = "program";
        row.path = readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : NULL;
    } else if (holds(object, (uintptr_t)LIBRARY(Barrier))) {
        row = (struct software){.role = "mpi",
                                .name = self.plugin.library,
                                .path = self.front->library_path,
                                .version = *self.plugin.version ? self.plugin.version : NULL};
    } else if (!(row.role = role_of(row.path))) {
        return 0;
    }
    row.name = row.name || !row.path ? row.name : basename(row.path);
    row.build_id =
        elf_build_id(id, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum) ? id : NULL;
    report_add_copy(report, TABLE_software, &row);
    return 0;
}

/* Neither function needs its library to have been started. */
static void add_version(struct report *report, struct software *row)
{
    bool is_ucx = same(row->role, "ucx");
    void *library =
        is_ucx || same(row->role, "libfabric") ? dlopen(row->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return;
    const char *(*text)(void) = is_ucx ? dlsym(library, "ucp_get_version_string") : NULL;
    uint32_t (*number)(void) = is_ucx ? NULL : dlsym(library, "fi_version");
    row->name = is_ucx ? "UCX" : "libfabric";
    row->version = text     ? report_text(report, text())
                   : number ? report_printf(report, "%u.%u", number() >> 16, number() & 0xffff)
                            : NULL;
    dlclose(library);
}

/* Both Environment Modules and Lmod list them as "gcc/12.2:openmpi/4.1.4". */
static void add_modules(struct report *report)
{
    const char *names = text_or(getenv("LOADEDMODULES"), "");
    for (size_t length; *names; names += length + (names[length] == ':')) {
        length = strcspn(names, ":");
        const char *slash = memrchr(names, '/', length), *end = names + length;
        if (!length)
            continue;
        struct software *row = REPORT_ADD(report, software);
        row->role = "module";
        row->name = report_printf(report, "%.*s", (int)((slash ? slash : end) - names), names);
        row->version =
            slash ? report_printf(report, "%.*s", (int)(end - slash - 1), slash + 1) : NULL;
    }
}

static void publish_software(void)
{
    struct report report = {0};
    struct buffer packed = {0};
    dl_iterate_phdr(add_object, &report);
    if (!report.failed) {
        FOR_EACH (row, report.software)
            add_version(&report, row);
        dlerror();
    }
    size_t objects = report.software.count;
    add_modules(&report);
    pack_report(&packed, &report, PART_CONTEXT);
    if (packed.size > sizeof self.page->software) {
        (*self.front->env_log)->has_too_much = true;
        report.software.count = objects;
        packed.size = 0;
        pack_report(&packed, &report, PART_CONTEXT);
    }
    if (!report.failed && !packed.failed && packed.size &&
        packed.size <= sizeof self.page->software) {
        memcpy(self.page->software, packed.data, packed.size);
        self.page->software_size = (uint32_t)packed.size;
    }
    buffer_free(&packed);
    report_free(&report);
}

void context_publish(void)
{
    publish_software();
    mark_launchers_variables(*self.front->env_log);
    env_log_copy(&self.page->environment, *self.front->env_log);
}

void context_follow(void)
{
    struct env_log *before = *self.front->env_log, *log = &self.page->environment;
    env_log_copy(log, before);
    log->is_followed = true;
    *self.front->env_log = log;
    for (uint32_t i = 0; i < env_log_count(log); i++) /* another thread may have been reading */
        log->entries[i].marks |= before->entries[i].marks;
}
