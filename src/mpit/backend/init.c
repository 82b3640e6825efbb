/* A rank from start to end. If any step of ours fails, the job goes on unwatched. */
#include "mpit/backend/init.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "launch/rank-environment.h"
#include "model/pack.h"
#include "mpit/backend/abi-check.h"
#include "mpit/backend/alone.h"
#include "mpit/backend/channel.h"
#include "mpit/backend/clock.h"
#include "mpit/backend/comm-create.h"
#include "mpit/backend/connect-hosts.h"
#include "mpit/backend/context.h"
#include "mpit/backend/end.h"
#include "mpit/backend/handshake.h"
#include "mpit/backend/headroom.h"
#include "mpit/backend/kvs.h"
#include "mpit/backend/launch-settings.h"
#include "mpit/backend/obstacles.h"
#include "mpit/backend/route.h"
#include "mpit/backend/session.h"
#include "mpit/backend/spare.h"
#include "mpit/backend/trial.h"
#include "mpit/backend/usage.h"
#include "mpit/backend/variables.h"
#include "mpit/backend/waits.h"
#include "util/build-id.h"

static int page_fd; /* open from init_announce() until the rank is watched or has given up */

void mpit_backend_attach(const struct front *front)
{
    if (!same(front->build_id, build_id)) {
        rank_warn("the shim and its back end are from different builds, so the job runs on "
                  "unwatched; install mpit again");
        return;
    }
    self.front = front;
    self.channel = MPI_COMM_NULL;
    memcpy(real, front->real, sizeof real);
    launch_apply(); /* here, since the first call may be MPI_T_init_thread */
    static const enum call_id before_init[] = {
        CALL_Init,          CALL_Init_thread,         CALL_Session_init,
        CALL_T_init_thread, CALL_T_cvar_handle_alloc, CALL_T_cvar_write};
    for (size_t i = 0; i < COUNT_OF(before_init); i++)
        front->divert(before_init[i], wrappers[before_init[i]]);
}

static void divert_all(bool to_wrappers)
{
    for (enum call_id call = CALL_NONE + 1; call < CALL_COUNT; call++) {
        bool spent = (call == CALL_Init || call == CALL_Init_thread) && !self.by_sessions;
        self.front->divert(call, to_wrappers && !spent ? wrappers[call] : NULL);
    }
}

static const char *level_name(int level)
{
    return level == MPI_THREAD_SINGLE       ? "single"
           : level == MPI_THREAD_FUNNELED   ? "funneled"
           : level == MPI_THREAD_SERIALIZED ? "serialized"
                                            : "multiple";
}

/* The daemon takes the description of the job from the lowest rank that it has. */
void init_publish_catalog(bool described)
{
    struct report report = {0};
    struct buffer packed = {0};
    struct job *job = REPORT_ADD(&report, jobs);
    job->library_text = self.front->library_text;
    job->library_path = self.front->library_path;
    job->thread_level = self.by_sessions ? NULL : level_name(self.thread_level);
    job->ranks = self.size;
    alone_describe(&report, job);
    context_publish();
    self.front->reading_for_mpit(true);
    variables_open(&report, described);
    self.front->reading_for_mpit(false);
    obstacles_find(&report);
    if (described && !report.failed)
        launch_report(&report);
    if (!report.failed)
        pack_report(&packed, &report, PART_ALL);
    if ((report.failed || packed.failed ||
         page_write_catalog(self.page, page_fd, packed.data, packed.size) < 0) &&
        self.rank == 0)
        rank_warn("there is no memory for the library's variables; the job runs on without them");
    buffer_free(&packed);
    report_free(&report);
}

/* MPI_Finalize begins by deleting the attributes of self, newest first. Ours is the oldest, so
 * this runs after the program's own callbacks, which may still communicate. */
static int finish(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    usage_at_end();
    struct visit visit = visit_begin(CALL_Finalize, NULL);
    if (self.channel != MPI_COMM_NULL) {
        channel_close();
        disconnect_hosts();
    }
    divert_all(false);
    for (struct communicator *each = comm_first(); each; each = each->next) {
        trial_end(each);
        route_forget(each);
    }
    for (struct route *spare; (spare = spare_take_any());)
        route_drop(&spare);
    variables_close();
    PMPI_Group_free(&self.world);
    visit_end(visit);
    end_finish();
    return MPI_SUCCESS;
}

int init_announce(struct mpit_error *err)
{
    divert_all(false);
    self.plugin = plugin_find(self.front->library_text);
    alone_prepare();
    if (headroom_check(err) < 0 || thread_stats_prepare(err) < 0)
        return -1;
    self.page = page_create(&page_fd);
    if (!self.page)
        return FAIL(err, "cannot make shared memory: %s", strerror(errno));
    context_publish();
    usage_before_init();
    if (is_switched_on("MPIT_PTRACE")) /* what libraries ask for too, so it takes nothing away */
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    clock_choose();
    return handshake_announce(page_fd, err);
}

void init_watch(void)
{
    if (self.rank == 0)
        launch_warn();
    close(page_fd);
    context_follow();
    self.page->rank = self.rank;
    self.page->any_source = MPI_ANY_SOURCE;
    usage_after_init();
    end_watch_exit();
    self.page->threads_overlap = self.thread_level == MPI_THREAD_MULTIPLE;
    clock_start();
    waits_leave();
    self.page->state = PAGE_RUNNING;
    divert_all(true);
}

void init_give_up(const struct mpit_error *err)
{
    if (self.page) {
        self.page->state = PAGE_UNWATCHED;
        page_destroy(self.page);
        self.page = NULL;
        close(page_fd);
    }
    if (self.rank != 0)
        return;
    launch_warn();
    rank_warn("%s; the job runs on unwatched", err->text);
}

static int start_watching(enum call_id call, struct mpit_error *err)
{
    enum handshake_verdict verdict = handshake_run(err);
    if (verdict == HANDSHAKE_UNDECIDED)
        return -1;
    PMPI_Query_thread(&self.thread_level);
    PMPI_Comm_group(MPI_COMM_WORLD, &self.world);
    struct visit visit = visit_begin(call, NULL);
    if (verdict == HANDSHAKE_COMPLETE)
        channel_open();
    if (self.channel != MPI_COMM_NULL) {
        kvs_clear(false); /* which every rank has read by now */
        connect_hosts();
    }
    init_publish_catalog(self.rank == 0 || verdict != HANDSHAKE_COMPLETE);
    launch_guard_calls();
    comm_create_predefined();
    waits_learn_library();

    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
    visit_end(visit);
    init_watch();
    return 0;
}

static int start_library(enum call_id call, int *argc, char ***argv, int required, int *provided)
{
    return call == CALL_Init ? REAL(Init)(argc, argv)
                             : REAL(Init_thread)(argc, argv, required, provided);
}

static int start(enum call_id call, int *argc, char ***argv, int required, int *provided)
{
    if (self.by_sessions) {
        struct visit visit = visit_begin(call, NULL);
        int status = start_library(call, argc, argv, required, provided);
        if (status == MPI_SUCCESS) {
            session_world_began();
            comm_create_predefined();
        }
        visit_end(visit);
        return status;
    }
    struct mpit_error err;
    int saved = errno;
    bool announced = init_announce(&err) == 0;
    if (announced)
        waits_enter(call);
    errno = saved;

    int status = start_library(call, argc, argv, required, provided);
    saved = errno;
    int started = 0; /* a serial stub that was linked before the library starts nothing */
    started = status == MPI_SUCCESS && PMPI_Initialized(&started) == MPI_SUCCESS && started;
    if (started && abi_check(&err) < 0) {
        self.rank = GREATER(launcher_rank(), 0);
        init_give_up(&err);
    } else if (started) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &self.size);
        if (alone_check() && announced)
            announced = handshake_announce_alone(page_fd, &err) == 0;
        if (!announced || start_watching(call, &err) < 0)
            init_give_up(&err);
    }
    handshake_hang_up();
    errno = saved;
    return status;
}

int wrap_Init(int *argc, char ***argv)
{
    return start(CALL_Init, argc, argv, 0, NULL);
}

int wrap_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start(CALL_Init_thread, argc, argv, required, provided);
}

int wrap_Finalize(void)
{
    if (self.by_sessions) {
        struct visit visit = visit_begin(CALL_Finalize, NULL);
        session_world_ends();
        visit_end(visit);
    }
    waits_enter(CALL_Finalize);
    int status = REAL(Finalize)();
    waits_leave();
    end_await_log();
    return status;
}

int wrap_Abort(MPI_Comm comm, int code)
{
    struct visit visit = visit_begin(CALL_Abort, comm_find(comm));
    usage_at_end();
    end_abort(code);
    int status = REAL(Abort)(comm, code);
    usage_resume();
    self.page->clock.ended = 0;
    self.page->state = PAGE_RUNNING;
    visit_end(visit);
    return status;
}
