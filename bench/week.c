/* week LOG NEW: writes NEW, the log that LOG's job would have after a week. Time and counters are
 * simulated; the code that samples, thins and writes is the daemon's. */
#include <stdio.h>

#include "daemon/change-times.h"
#include "daemon/series.h"
#include "daemon/sites-merge.h"
#include "model/call.h"
#include "util/base.h"

enum { WEEK = 7 * 86400, FLUSH = 30, CHANGE = 3600, RANKS = 128, FUNCTIONS = 40, PVARS = 50 };
/* Seconds. Writing at every flush would give the same rows, and take minutes. */
enum { WRITE = 20 * FLUSH };
enum { SIZES = 10, DAY = 86400 };
/* These tables are replaced whole, so that writing them once a day shows what they take. */
enum { DAILY_PARTS = PART_RANK_CALLS | PART_SITES | PART_PEERS | PART_CHANGE_TIMES };
enum { STARTING_PARTS = PART_VARIABLES | PART_NOTES | PART_CONTEXT | PART_HOSTS };

static struct change_times change_times;

static void add_call(struct call *row, int function, int64_t ranks, int second)
{
    row->name = call_types[CALL_NONE + 1 + function].name;
    row->count = ranks * second * 1000;
    row->bytes = row->count * 65536;
    row->seconds = (double)ranks * second * 0.0123;
}

static void add_sizes(struct report *now, const struct call *call)
{
    double seconds = call->seconds / SIZES;
    for (int bit = 0; bit < SIZES; bit++)
        *REPORT_ADD(now, call_sizes) =
            (struct call_size){call->name,          "world", 64 << bit,     call->count / SIZES,
                               call->bytes / SIZES, seconds, seconds / 100, seconds / 1e4};
}

/* As many sites as a log keeps, with the long names of C++, and every pair of ranks. */
static void add_sites_and_peers(struct report *now, int second)
{
    for (int i = 0; i < MOST_SITES; i++) {
        const struct call *call = &now->calls.rows[i % FUNCTIONS];
        *REPORT_ADD(now, sites) = (struct site){
            call->name,
            report_printf(now,
                          "solver::Exchange<double, 3>::step_%d(std::vector<double, "
                          "std::allocator<double> >&, int)",
                          i),
            report_printf(now, "/home/someone/projects/solver/src/communication/exchange_%d.cpp",
                          i / 10),
            100 + i,
            "/home/someone/projects/solver/build/libsolver.so",
            "0123456789abcdef0123456789abcdef01234567",
            0x10000 + 64 * i,
            call->count,
            call->bytes,
            call->seconds,
            true,
            call->seconds / 100};
    }
    for (int pair = 0; pair < RANKS * RANKS; pair++)
        *REPORT_ADD(now, peers) =
            (struct peer){pair / RANKS, pair % RANKS, (int64_t)second << 20, NULL, NULL, UNKNOWN};
}

static void simulate_counters(struct report *now, const struct job *job, int second)
{
    report_free(now);
    struct job *row = report_add_copy(now, TABLE_jobs, job);
    row->ranks = row->ranks_seen = RANKS;
    row->ended = row->updated = job->started + second;
    for (int function = 0; function < FUNCTIONS; function++)
        add_call(REPORT_ADD(now, calls), function, RANKS, second);
    FOR_EACH (call, now->calls)
        add_sizes(now, call);
    if (second % DAY == 0) {
        add_sites_and_peers(now, second);
        change_times_report(&change_times, now, now, job->started + second);
    }
    for (int64_t rank = 0; rank < RANKS; rank++) {
        *REPORT_ADD(now, ranks) = (struct rank){.rank = rank,
                                                .host = "node1",
                                                .state = RANK_FINISHED,
                                                .seconds = second,
                                                .mpi_seconds = second / 2.0};
        for (int function = 0; second % DAY == 0 && function < FUNCTIONS; function++) {
            struct call *call = REPORT_ADD(now, rank_calls);
            add_call(call, function, 1, second);
            call->rank = rank;
        }
    }
}

static bool simulate_pvars(struct series *series, double time)
{
    struct report now = {0};
    for (int i = 0; i < PVARS; i++) {
        const char *name = report_printf(&now, "a_performance_variable_%d", i);
        *REPORT_ADD(&now, spreads) = (struct spread){time, name,     "counter", "world", RANKS,
                                                     true, time / 3, time / 2,  time,    0.5};
    }
    bool thinned = series_add_pvars(series, &now, time);
    report_free(&now);
    return thinned;
}

static int simulate_change(struct series *series, struct store *store, const struct report *now,
                           int64_t id, struct mpit_error *err)
{
    struct report change = {0};
    double time = now->jobs.rows->updated;
    *REPORT_ADD(&change, changes) = (struct change){
        id, time, "world", OUTCOME_APPLIED, NULL, RANKS, RANKS, 0.04, false, UNKNOWN, NULL};
    *REPORT_ADD(&change, settings) = (struct setting){id, "coll_tuned_bcast_algorithm",
                                                      id % 2 ? "3" : "6", id % 2 ? "6" : "3", NULL};
    *REPORT_ADD(&change, landings) = (struct landing){id, "world", id * CHANGE * 1000};
    struct plugin plugin = plugin_find(now->jobs.rows->library_text);
    for (int done = 0; done < 2; done++) {
        series_add_change(series, &change, done, now, time);
        change_times_note(&change_times, &plugin, &change, done, now, time);
    }
    int status = store_put_change(store, &change, err);
    report_free(&change);
    return status;
}

static int simulate_week(struct report *known, struct store *store, struct mpit_error *err)
{
    struct series series;
    struct report now = {0};
    const struct job *job = known->jobs.rows;
    series_start(&series, known);
    store_follow(store, &series.tables);
    int status = store_replace(store, known, STARTING_PARTS, err);
    change_times.edge.time = job->started;
    for (int second = 0, next_poll = 0, poll = 1; status == 0 && second <= WEEK; second++) {
        if (second == next_poll) {
            poll *= simulate_pvars(&series, job->started + second) ? 2 : 1;
            next_poll += poll;
        }
        if (second % FLUSH)
            continue;
        simulate_counters(&now, job, second);
        series_add_calls(&series, &now, job->started + second);
        if (second % CHANGE == CHANGE / 2)
            status = simulate_change(&series, store, &now, second / CHANGE + 1, err);
        if (status == 0 && second % WRITE == 0)
            status = store_replace(
                store, &now, PART_COUNTERS | PART_CALL_SIZES | (second % DAY ? 0 : DAILY_PARTS),
                err);
    }
    store_follow(store, NULL);
    report_free(&now);
    change_times_free(&change_times);
    return status;
}

int main(int argc, char **argv)
{
    struct report known = {0};
    struct mpit_error err = {"usage: week LOG NEW, where NEW is an empty file"};
    struct store *store = NULL;
    bool good = argc == 3 && store_read(argv[1], &known, STARTING_PARTS, &err) == 0 &&
                (store = store_open(argv[2], &err)) && simulate_week(&known, store, &err) == 0;
    if (!good)
        fprintf(stderr, "week: %s\n", err.text);
    store_close(store);
    report_free(&known);
    return !good;
}
