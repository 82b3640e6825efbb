#include "tui/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "client/job.h"
#include "client/warn.h"
#include "tui/reading.h"
#include "util/base.h"

#define JOBS_INTERVAL 0.25
#define CONTEXT_INTERVAL (3 * NS_PER_S)

struct news {
    enum kind { READING, CATALOG, CONTEXT, SAMPLES, PVARS, STACKS, JOBS, UI_REQUEST } kind;
    unsigned turn;  /* of the job that it is about */
    unsigned parts; /* of a reading */
    unsigned stacks_asked;
    struct report report;
    struct mpit_error problem;
    struct plugin plugin;
    struct job_ref *job_refs;
    struct ui_request *request;
};

struct orders {
    struct wish wish;
    bool has_job;
    struct job_ref job;
    unsigned turn;  /* counts the jobs followed */
    unsigned calls; /* counts the reasons to fetch at once */
};

/* What the fetching thread has delivered of one job. */
struct progress {
    unsigned turn;
    bool over, catalog, samples, pvars;
    unsigned stacks_asked;
    uint64_t changes;
    int64_t next_context;
    struct standing_rows standing;
};

static struct orders orders;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t called;
static int channel[2]; /* carries pointers to news */

static void discard(struct news *news)
{
    report_free(&news->report);
    free(news->job_refs);
    free(news);
}

static void post(struct news news)
{
    struct news *sent = malloc(sizeof *sent);
    if (!sent) {
        report_free(&news.report);
        free(news.job_refs);
        return;
    }
    *sent = news;
    if (write(channel[1], &sent, sizeof(void *)) < 0)
        discard(sent);
}

static void add_job(struct news *news, const struct job_entry *entry)
{
    struct job_ref job = job_from_entry(entry);
    struct report report = {0};
    if (job_read_log(&job, &report, PART_JOB, NULL) < 0) {
        report_free(&report);
        struct job *row = REPORT_ADD(&report, jobs);
        row->id = job.id;
        row->state = job.running ? JOB_RUNNING : JOB_UNREADABLE;
    }
    if (report.jobs.count) {
        news->job_refs[news->report.jobs.count] = job;
        report_add_copy(&news->report, TABLE_jobs, report.jobs.rows);
    }
    report_free(&report);
}

/* Logs are opened only when the list has changed, or every few seconds. */
static void fetch_jobs(uint64_t *last)
{
    struct job_list list = {0};
    job_list(&list, NULL);
    uint64_t hash = hash_mix(1, (uint64_t)(clock_ns() / (2 * NS_PER_S)));
    FOR_EACH (entry, list)
        hash = hash_mix(hash_text(hash, entry->log.id), entry->running);
    struct news news = {.kind = JOBS};
    if (hash != *last && (news.job_refs = calloc(MOST_JOBS, sizeof *news.job_refs))) {
        for (int running = 1; running >= 0; running--) {
            FOR_EACH (entry, list) {
                if (entry->running == running && news.report.jobs.count < MOST_JOBS)
                    add_job(&news, entry);
            }
        }
        post(news);
    }
    *last = hash;
    free(list.rows);
}

static bool fetch_part(const struct orders *now, enum kind kind, unsigned parts)
{
    struct news news = {.kind = kind, .turn = now->turn};
    int status = kind == PVARS ? job_read_pvars(&now->job, &news.report, NULL)
                               : job_read(&now->job, &news.report, parts, NULL);
    bool got = status == 0 && (kind != CATALOG || news.report.variables.count);
    if (status == 0 && kind == CATALOG)
        news.plugin = plugin_find(text_or(news.report.jobs.rows[0].library_text, ""));
    if (status == 0)
        post(news);
    else
        report_free(&news.report);
    return got;
}

static void fetch_context(const struct orders *now, struct progress *done)
{
    if (fetch_part(now, CONTEXT, PART_CONTEXT))
        done->next_context = clock_ns() + CONTEXT_INTERVAL;
}

static void fetch_stacks(const struct orders *now, struct progress *done)
{
    struct news news = {STACKS, now->turn, .stacks_asked = now->wish.stacks_asked};
    if (job_read_stacks(&now->job, &news.report, &news.problem) < 0)
        report_free(&news.report);
    done->stacks_asked = news.stacks_asked;
    post(news);
}

static void fetch_job(const struct orders *now, struct progress *done)
{
    uint64_t changes = done->changes;
    if (!done->over || now->wish.parts) {
        unsigned parts = READING_PARTS | now->wish.parts;
        struct news news = {.kind = READING, .turn = now->turn, .parts = parts};
        if (reading_take(&done->standing, &now->job, &news.report, parts, &news.problem) == 0) {
            *news.problem.text = '\0';
            done->over = job_has_ended(news.report.jobs.rows[0].state);
            changes = 0;
            FOR_EACH (change, news.report.changes)
                changes = hash_mix(changes, change->outcome);
        } else {
            report_free(&news.report);
        }
        post(news);
    }
    if (!done->samples || changes != done->changes)
        done->samples =
            fetch_part(now, SAMPLES, PART_CHANGE_SAMPLES | (done->samples ? 0 : PART_SAMPLES));
    done->changes = changes;
    if (now->wish.catalog && (done->over || clock_ns() >= done->next_context))
        fetch_context(now, done);
    if (!done->catalog && (now->wish.catalog || changes))
        done->catalog = fetch_part(now, CATALOG, PART_VARIABLES);
    if (now->wish.pvars && !(done->over && done->pvars))
        done->pvars = fetch_part(now, PVARS, 0) && done->over;
}

static void wait_for_call(unsigned calls, int64_t until)
{
    struct timespec deadline = {until / NS_PER_S, until % NS_PER_S};
    pthread_mutex_lock(&lock);
    while (orders.calls == calls && pthread_cond_timedwait(&called, &lock, &deadline) == 0)
        ;
    pthread_mutex_unlock(&lock);
}

static void *fetch_forever(void *unused)
{
    struct progress done = {0};
    uint64_t jobs = 0;
    for (unsigned served = 0;;) {
        int64_t start = clock_ns();
        pthread_mutex_lock(&lock);
        struct orders now = orders;
        pthread_mutex_unlock(&lock);
        if (now.turn != done.turn) {
            reading_forget(&done.standing);
            done = (struct progress){.turn = now.turn};
        }
        if (now.wish.jobs)
            fetch_jobs(&jobs);
        if (now.has_job && now.wish.paused && now.wish.catalog && !done.next_context)
            fetch_context(&now, &done);
        if (now.has_job && now.wish.paused && now.wish.catalog && !done.catalog)
            done.catalog = fetch_part(&now, CATALOG, PART_VARIABLES);
        if (now.has_job && now.wish.stacks_asked > done.stacks_asked)
            fetch_stacks(&now, &done);
        if (now.has_job && !now.wish.paused && (!done.over || now.calls != served))
            fetch_job(&now, &done);
        served = now.calls;
        double interval = now.has_job ? now.wish.interval : JOBS_INTERVAL;
        wait_for_call(now.calls, start + (int64_t)(interval * 1e9));
    }
    return unused;
}

/* Signals that are sent to the process are for the drawing thread. */
static int start_thread(void *(*function)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t most, before;
    pthread_t thread;
    sigfillset(&most);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&most, faults[i]);
    pthread_sigmask(SIG_SETMASK, &most, &before);
    errno = pthread_create(&thread, NULL, function, argument);
    int status = errno ? -1 : pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

int feed_start(const struct model *model, struct wish wish, struct mpit_error *err)
{
    client_is_interactive = true;
    orders = (struct orders){wish, model->has_job, model->job, 0, 0};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&called, &attributes);
    if (pipe2(channel, O_CLOEXEC) < 0 || fcntl(channel[0], F_SETFL, O_NONBLOCK) < 0 ||
        start_thread(fetch_forever, NULL) < 0)
        return FAIL(err, "cannot start a thread: %s", strerror(errno));
    return channel[0];
}

static void call_and_unlock(bool needed)
{
    orders.calls += needed;
    pthread_mutex_unlock(&lock);
    if (needed)
        pthread_cond_signal(&called);
}

void feed_follow(const struct model *model)
{
    pthread_mutex_lock(&lock);
    orders.has_job = model->has_job;
    orders.job = model->job;
    orders.turn++;
    call_and_unlock(true);
}

void feed_wish(struct wish wish)
{
    pthread_mutex_lock(&lock);
    struct wish was = orders.wish;
    orders.wish = wish;
    call_and_unlock(wish.interval != was.interval || wish.paused < was.paused ||
                    wish.jobs > was.jobs || wish.stacks_asked > was.stacks_asked ||
                    wish.pvars > was.pvars || wish.parts & ~was.parts ||
                    wish.catalog > was.catalog);
}

static void *run_ui_request(void *request)
{
    ui_request_run(request);
    bool changed = !((struct ui_request *)request)->dry_run;
    post((struct news){.kind = UI_REQUEST, .request = request});
    pthread_mutex_lock(&lock);
    call_and_unlock(changed);
    return NULL;
}

int feed_send(struct ui_request *request)
{
    if (request && start_thread(run_ui_request, request) == 0)
        return 0;
    if (request)
        ui_request_clear(request);
    free(request);
    return -1;
}

static void take_jobs(struct model *model, struct news *news)
{
    struct report report = model->jobs;
    struct job_ref *refs = model->job_refs;
    model->jobs = news->report;
    model->job_refs = news->job_refs;
    model->has_jobs = true;
    news->report = report;
    news->job_refs = refs;
}

static void take_reading(struct model *model, struct news *news)
{
    model_take_reading(model, &news->report);
    model->parts = news->parts;
}

struct ui_request *feed_deliver(struct model *model)
{
    struct ui_request *request = NULL;
    for (struct news *news; !request && read(channel[0], &news, sizeof(void *)) > 0;
         discard(news)) {
        if (news->kind == UI_REQUEST)
            request = news->request;
        else if (news->kind == JOBS)
            take_jobs(model, news);
        else if (news->turn != orders.turn) /* which only this thread writes */
            continue;
        else if (news->kind == CATALOG)
            model_take_catalog(model, &news->report, news->plugin);
        else if (news->kind == CONTEXT)
            model_take_context(model, &news->report);
        else if (news->kind == SAMPLES)
            model_take_samples(model, &news->report);
        else if (news->kind == STACKS)
            model_take_stacks(model, &news->report, &news->problem, news->stacks_asked);
        else if (news->kind == PVARS)
            model_take_pvars(model, &news->report);
        else if (!news->report.jobs.count)
            model->problem = news->problem;
        else if (!orders.wish.paused || !model_job(model))
            take_reading(model, news);
    }
    return request;
}
