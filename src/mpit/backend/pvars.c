#include "mpit/backend/pvars.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/comms.h"
#include "model/pack.h"
#include "mpit/mpi_t/pvar.h"
#include "vars/pvar.h"

enum { MOST_OBJECTS = 16 }; /* of each kind */

struct watch {
    struct bound_pvar pvar;
    double last; /* the reading before, for a rate */
    int64_t last_ns;
};

struct object {
    bool offered, bound;
    int binding;
    union {
        MPI_Comm comm;
        MPI_Win window;
    } handle;
    uint64_t id;
    char first_name[MPI_MAX_OBJECT_NAME]; /* a window's, before the program can change it */
    struct watch *watches;
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static struct object objects[1 + 2 * MOST_OBJECTS] = {{true, .binding = MPI_T_BIND_NO_OBJECT}};
static struct object *const comms = objects + 1, *const windows = objects + 1 + MOST_OBJECTS;
static MPI_T_pvar_session session;
static bool has_session;
static _Atomic uint64_t windows_made;

static void offer(struct object *places, struct object object)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_OBJECTS; i++) {
        if (!places[i].offered) {
            places[i] = object;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void pvars_offer_comm(MPI_Comm comm, uint64_t id)
{
    offer(comms,
          (struct object){true, .binding = MPI_T_BIND_MPI_COMM, .handle.comm = comm, .id = id});
}

void pvars_offer_window(MPI_Win window)
{
    struct object object = {true, .binding = MPI_T_BIND_MPI_WIN, .handle.window = window,
                            .id = ++windows_made};
    PMPI_Win_get_name(window, object.first_name, &(int){0});
    offer(windows, object);
}

static void forget(struct object *object)
{
    for (size_t i = 0; i < object->count; i++)
        pvar_unbind(&object->watches[i].pvar);
    free(object->watches);
    *object = (struct object){0};
}

void pvars_withdraw_comm(MPI_Comm comm)
{
    pthread_mutex_lock(&lock);
    for (struct object *each = comms; each < comms + MOST_OBJECTS; each++) {
        if (each->offered && each->handle.comm == comm)
            forget(each);
    }
    pthread_mutex_unlock(&lock);
}

void pvars_withdraw_window(MPI_Win window)
{
    pthread_mutex_lock(&lock);
    for (struct object *each = windows; each < windows + MOST_OBJECTS; each++) {
        if (each->offered && each->handle.window == window)
            forget(each);
    }
    pthread_mutex_unlock(&lock);
}

static bool may_bind(const struct object *object, const struct pvar_info *info)
{
    if (info->binding != object->binding ||
        plugin_set_has(&self.plugin, self.plugin.ops->untouchable_pvars, info->name))
        return false;
    for (const struct mpit_window_pvars *row = self.plugin.ops->window_pvars; row && row->name;
         row++) {
        if (info->binding == MPI_T_BIND_MPI_WIN &&
            plugin_row_fits(&self.plugin, row->name, row->versions, info->name, NULL))
            return starts_with(object->first_name, row->window);
    }
    return true;
}

static void bind_all(struct object *object)
{
    int count = 0;
    PMPI_T_pvar_get_num(&count);
    object->bound = true;
    object->watches = count > 0 ? calloc((size_t)count, sizeof *object->watches) : NULL;
    for (int index = 0; object->watches && index < count; index++) {
        struct pvar_info info;
        if (!pvar_describe(index, &info))
            continue;
        void *handle = object == objects ? NULL : &object->handle;
        if (may_bind(object, &info) &&
            pvar_bind(&object->watches[object->count].pvar, session, &info, handle) == 0)
            object->count++;
    }
}

static const char *object_name(struct report *report, const struct object *object)
{
    if (object->binding == MPI_T_BIND_MPI_COMM)
        return report_text(report, comm_id_text(object->id).s);
    return object == objects ? NULL
                             : report_printf(report, "window %llu", (unsigned long long)object->id);
}

static int act(struct watch *watch, const struct pvar_query *query)
{
    if (query->action == PVAR_START || query->action == PVAR_STOP)
        return pvar_set_running(&watch->pvar, query->action == PVAR_START);
    watch->last_ns = 0;
    return query->action == PVAR_RESET ? pvar_reset(&watch->pvar)
                                       : pvar_write(&watch->pvar, query->value);
}

static void add_reading(struct report *report, struct watch *watch, const char *object)
{
    struct buffer elements = {0};
    int64_t now = clock_ns();
    double value;
    if (pvar_read(&watch->pvar, &value, &elements) == 0) {
        struct reading *row = REPORT_ADD(report, readings);
        row->time = clock_wall();
        row->name = watch->pvar.info.name;
        row->class = watch->pvar.info.class;
        row->object = object;
        row->running = watch->pvar.running;
        row->value = value;
        row->elements = report_text(report, elements.data);
        if (watch->pvar.info.accumulates && watch->last_ns && value >= watch->last)
            row->rate = (value - watch->last) / seconds_of(now - watch->last_ns);
        watch->last = value;
        watch->last_ns = now;
    }
    buffer_free(&elements);
}

static void answer(const struct pvar_query *query)
{
    struct pvar_answer *answer = &self.page->pvar_answer;
    struct report report = {0};
    struct buffer packed = {0};
    uint32_t done = 0, failed = 0;
    for (struct object *object = objects; object < objects + COUNT_OF(objects); object++) {
        bool fresh = object->offered && !object->bound;
        if (fresh)
            bind_all(object);
        const char *name = object_name(&report, object);
        for (struct watch *watch = object->watches;
             watch && watch < object->watches + object->count; watch++) {
            if (fresh && pvars_wanted())
                pvar_set_running(&watch->pvar, true);
            if (query->action != PVAR_READ && same(watch->pvar.info.name, query->name) &&
                (!*query->object || same(name, query->object)))
                ++*(act(watch, query) == 0 ? &done : &failed);
            add_reading(&report, watch, name);
        }
    }
    pack_report(&packed, &report, PART_ALL);
    answer->number = 0;
    answer->size =
        packed.failed || packed.size > sizeof answer->readings ? 0 : (uint32_t)packed.size;
    memcpy(answer->readings, buffer_text(&packed), answer->size);
    answer->done = done;
    answer->failed = failed;
    answer->number = query->number;
    buffer_free(&packed);
    report_free(&report);
}

void pvars_answer_query(void)
{
    if (self.page->pvar_query.number == self.page->pvar_answer.number ||
        pthread_mutex_trylock(&lock) != 0)
        return;
    struct pvar_query query = self.page->pvar_query;
    atomic_thread_fence(memory_order_acquire);
    query.name[sizeof query.name - 1] = query.object[sizeof query.object - 1] = '\0';
    if (query.number && query.number == self.page->pvar_query.number &&
        query.number != self.page->pvar_answer.number) {
        if (clock_ns() > query.expires)
            query.action = PVAR_READ;
        has_session = has_session ||
                      (self.mpi_t_is_open && PMPI_T_pvar_session_create(&session) == MPI_SUCCESS);
        if (has_session)
            answer(&query);
    }
    pthread_mutex_unlock(&lock);
}

void pvars_close(void)
{
    pthread_mutex_lock(&lock);
    if (has_session)
        answer(&(struct pvar_query){.number = UINT32_MAX});
    for (struct object *object = objects; object < objects + COUNT_OF(objects); object++)
        forget(object);
    if (has_session)
        PMPI_T_pvar_session_free(&session);
    has_session = false;
    pthread_mutex_unlock(&lock);
}
