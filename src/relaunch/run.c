/* One run of the user's program: started, watched, and ended. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "client/describe.h"
#include "client/job.h"
#include "diagnose/findings.h"
#include "relaunch/keeper.h"
#include "relaunch/relaunch.h"
#include "util/base.h"

#define LEAST_FIRST 1.5  /* seconds of steady work, so that findings can be made */
#define LEAST_HANG 5.0   /* seconds without a call */
#define FIRST_HANG 30.0  /* that the first run may be stuck for */
#define LEAST_PAUSE 0.01 /* between looks, each of which takes a core from the job */
#define LONGEST_PAUSE 1.0

struct watch {
    struct relaunch *relaunch;
    struct run *run;
    struct keeper keeper;
    struct job_ref job; /* with no daemon until one is found */
    int64_t began, last_rise;
    int64_t ranks;
    double stuck_seconds;
    double quickest_look; /* at the running job; in a large one it is not quick */
};

static void output_path(char path[PATH_MAX + 8], const struct relaunch *relaunch)
{
    snprintf(path, PATH_MAX + 8, "%s/output", relaunch->folder);
}

void relaunch_output(struct buffer *out, const struct relaunch *relaunch, size_t lines)
{
    char path[PATH_MAX + 8], tail[4096];
    output_path(path, relaunch);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    (void)fseek(file, 1 - (long)sizeof tail, SEEK_END); /* a shorter file is read from its start */
    size_t end = fread(tail, 1, sizeof tail - 1, file);
    fclose(file);
    while (end && strchr("-\n ", tail[end - 1]))
        end--;
    size_t start = end;
    while (start && (tail[start - 1] != '\n' || --lines))
        start--;
    buffer_add(out, tail + start, end - start);
}

static void find_job(struct watch *watch)
{
    struct job_list list = {0};
    job_list(&list, NULL);
    if (list.count && list.rows->running) {
        watch->job = job_from_entry(list.rows);
        if (watch->run->job != list.count)
            pace_free(&watch->run->pace);
        watch->run->job = list.count;
    }
    free(list.rows);
}

static void look(struct watch *watch)
{
    struct report now = {0};
    int64_t began = clock_ns();
    if (!watch->job.has_daemon)
        find_job(watch);
    watch->job.has_daemon = watch->job.has_daemon &&
                            job_read(&watch->job, &now, PART_COUNTERS, NULL) == 0 &&
                            now.jobs.rows->state == JOB_RUNNING;
    if (watch->job.has_daemon) {
        watch->quickest_look = fmin(watch->quickest_look, seconds_of(clock_ns() - began));
        watch->ranks = now.jobs.rows->ranks;
        watch->stuck_seconds = now.jobs.rows->stuck_seconds;
        if (pace_add_job(&watch->run->pace, &now))
            watch->last_rise = clock_ns();
    }
    report_free(&now);
}

static bool is_first(const struct watch *watch)
{
    return watch->run == &watch->relaunch->first;
}

static bool has_shown_enough(struct watch *watch)
{
    struct relaunch *relaunch = watch->relaunch;
    const struct pace *pace = &watch->run->pace;
    if (!watch->job.has_daemon || !(relaunch->each > 0))
        return false;
    if (!is_first(watch))
        return watch->run->job == relaunch->first.job &&
               pace_has_lasted(pace, relaunch->from_call, relaunch->each);
    relaunch->from_call = pace_steady_from(pace, fmax(3 * relaunch->each, LEAST_FIRST));
    return relaunch->from_call > 0;
}

/* The first run sets the limits for the others. */
static bool has_gone_wrong(const struct watch *watch, double pause)
{
    const struct run *first = &watch->relaunch->first;
    struct run *run = watch->run;
    if (is_first(watch) ? watch->stuck_seconds > FIRST_HANG
                        : pause > fmax(LEAST_HANG, 5 * first->longest_pause))
        error_set(&run->why, "hung: it got no further for %s", text_duration(pause).s);
    else if (!is_first(watch) && run->seconds > 4 * first->seconds + LEAST_HANG)
        error_set(&run->why, "was far slower, and was ended after %s",
                  text_duration(run->seconds).s);
    else if (!is_first(watch) && run->job == first->job && watch->ranks > 0 &&
             watch->ranks != first->rows.jobs.rows->ranks)
        error_set(&run->why, "had another number of ranks");
    return *run->why.text;
}

static void rest(const struct watch *watch)
{
    double each = watch->relaunch->each;
    double pause = each > 0 && watch->job.has_daemon ? each / 25 : watch->run->seconds / 50;
    if (watch->run->pace.count > 3)
        pause = fmax(pause, 4 * watch->quickest_look);
    int64_t until = clock_ns() + (int64_t)(1e9 * fmin(fmax(pause, LEAST_PAUSE), LONGEST_PAUSE));
    while (!watch->keeper.end->time && !race_interrupted && clock_ns() < until)
        sleep_ns(LESSER(until - clock_ns(), 100 * NS_PER_MS));
}

static void follow(struct watch *watch)
{
    struct run *run = watch->run;
    for (;;) {
        double pause = seconds_of(clock_ns() - watch->last_rise);
        look(watch);
        int64_t ended = watch->keeper.end->time;
        run->seconds = seconds_of((ended ? ended : clock_ns()) - watch->began);
        run->longest_pause = fmax(run->longest_pause, pause);
        if (ended && watch->keeper.end->status)
            error_set(&run->why, "failed with status %d", watch->keeper.end->status);
        if (ended)
            run->outcome = *run->why.text ? RUN_FAILED : RUN_ENDED;
        else if (has_shown_enough(watch))
            run->outcome = RUN_CUT;
        else if (relaunch_seconds_left(watch->relaunch) <= 0)
            run->outcome = RUN_STOPPED;
        else if (has_gone_wrong(watch, seconds_of(clock_ns() - watch->last_rise)))
            run->outcome = RUN_FAILED;
        else {
            rest(watch);
            continue;
        }
        return;
    }
}

/* Takes the rows of the longest job if the run has none yet, and removes every log. */
static void clear_logs(struct run *run, unsigned parts)
{
    struct job_list list = {0};
    bool wants_rows = parts && !run->rows.jobs.count;
    job_list(&list, NULL);
    FOR_EACH (entry, list) {
        struct job_ref job = job_from_entry(entry);
        struct report rows = {0};
        if (wants_rows && job_read_log(&job, &rows, parts, NULL) == 0 &&
            (!run->rows.jobs.count ||
             job_seconds(rows.jobs.rows) > job_seconds(run->rows.jobs.rows))) {
            report_free(&run->rows);
            run->rows = rows;
            run->job = list.count - (size_t)(entry - list.rows);
        } else {
            report_free(&rows);
        }
        if (*job.log)
            logs_remove(job.log, NULL);
    }
    free(list.rows);
}

static int start(struct watch *watch)
{
    char path[PATH_MAX + 8];
    struct relaunch *relaunch = watch->relaunch;
    struct keeper *keeper = &watch->keeper;
    output_path(path, relaunch);
    keeper->output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (keeper->output < 0)
        return FAIL(&watch->run->why, "could not start: %s: %s", path, strerror(errno));
    if (relaunch->input)
        lseek(STDIN_FILENO, relaunch->input_from, SEEK_SET);
    keeper->input = relaunch->input ? STDIN_FILENO : open("/dev/null", O_RDONLY | O_CLOEXEC);
    watch->began = watch->last_rise = clock_ns();
    int status = keeper_start(keeper, &watch->run->why);
    close(keeper->output);
    if (!relaunch->input)
        close(keeper->input);
    return status;
}

void relaunch_run(struct relaunch *relaunch, char **command, unsigned parts, struct run *run)
{
    struct watch watch = {relaunch, run, .keeper.command = command, .quickest_look = INFINITY};
    *run = (struct run){.outcome = relaunch_seconds_left(relaunch) > 0 ? RUN_FAILED : RUN_STOPPED};
    if (run->outcome == RUN_STOPPED || start(&watch) < 0)
        return;
    relaunch->runs++;
    follow(&watch);
    if (run->outcome == RUN_CUT && parts && job_read(&watch.job, &run->rows, parts, NULL) < 0)
        report_free(&run->rows);
    keeper_finish(&watch.keeper);
    clear_logs(run, parts);
}

void relaunch_run_first(struct relaunch *relaunch)
{
    run_free(&relaunch->first);
    relaunch_run(relaunch, relaunch->command, FINDINGS_PARTS | PART_CALL_SIZES, &relaunch->first);
    findings_add(&relaunch->first.rows);
}

void run_free(struct run *run)
{
    pace_free(&run->pace);
    report_free(&run->rows);
}
