/* small-io. */
#include <math.h>

#include "diagnose/check.h"
#include "model/call.h"
#include "model/sites.h"
#include "util/base.h"

#define LEAST_LOSS 0.05    /* of the run */
#define SMALL 16384.0      /* bytes; the start of a class of sizes */
#define CALL_BYTES 65536.0 /* that take about as long to move as a call takes by itself */

enum { FEWEST_CALLS = 1000 };

static double small_calls(const struct call *call)
{
    double count = 0;
    for (const char *at = call->sizes; at && *at;) {
        char *end;
        double start = strtod(at, &end);
        if (*end != '=')
            break;
        double calls = strtod(end + 1, &end);
        count += start < SMALL && calls > 0 ? calls : 0;
        at = end + (*end == ',');
    }
    return count;
}

/* The part of a function's time that one large call in place of many small ones would save. */
static double seconds_lost(const struct call *call)
{
    double cost = (double)call->count + (double)GREATER(call->bytes, 0) / CALL_BYTES;
    return call->seconds > 0 && call->count > 0 ? call->seconds * small_calls(call) / cost : 0;
}

/* The ranks that do the I/O, and their mean time in it. The others can only wait for them. */
static const char *ranks_with_io(struct report *job, double all, double *seconds)
{
    struct rank_list list = {0};
    double most = 0, sum = 0;
    FOR_EACH (rank, job->ranks)
        most = fmax(most, rank->io_seconds);
    FOR_EACH (rank, job->ranks) {
        if (most > 0 && rank->io_seconds > most / 4) {
            rank_list_add(&list, rank->rank);
            sum += rank->io_seconds;
        }
    }
    *seconds = most > 0 ? sum / (double)rank_list_count(&list) : all / (double)job->ranks.count;
    return most > 0 ? rank_list_take(job, &list) : ranks_all(job);
}

static void add_small_io(struct report *job, const struct call *worst, const char *ranks,
                         double lost_share)
{
    struct buffer place = {0};
    FOR_EACH (site, job->sites) {
        if (same(site->function, worst->name) && site->object && !place.size)
            buffer_printf(&place, ", chiefly at %s", site_place(site).s);
    }
    bool collective = strstr(worst->name, "_all") || strstr(worst->name, "_ordered");
    bool writes = strstr(worst->name, "write");
    finding_add(
        job, KIND_SMALL_IO,
        (struct finding){
            .title =
                writes ? "Files are written in small pieces" : "Files are read in small pieces",
            .ranks = ranks,
            .evidence = report_printf(
                job, "%s called %s %s times for %s on average%s. That took %s in all.",
                ranks_subject(ranks).s, worst->name, text_count((double)worst->count).s,
                text_bytes((double)worst->bytes / (double)worst->count).s, buffer_text(&place),
                text_duration(worst->seconds).s),
            .fix = report_printf(job, "In the program, move 1 MiB or more in each call%s.",
                                 collective ? ""
                                 : writes   ? ", or describe the pieces with MPI_File_set_view and "
                                              "write them with one MPI_File_write_all"
                                            : ", or describe the pieces with MPI_File_set_view and "
                                              "read them with one MPI_File_read_all"),
            .lost_share = lost_share});
    buffer_free(&place);
}

void check_small_io(struct report *job)
{
    const struct call *worst = NULL;
    double count = 0, lost = 0, all = 0, seconds;
    if (unchecked_if_short(job, KIND_SMALL_IO))
        return;
    FOR_EACH (call, job->calls) {
        if (!call_moves_file_data(call->name))
            continue;
        count += small_calls(call);
        lost += seconds_lost(call);
        all += call->seconds > 0 ? call->seconds : 0;
        worst = !worst || seconds_lost(call) > seconds_lost(worst) ? call : worst;
    }
    if (!worst || count < FEWEST_CALLS || lost <= 0)
        return;
    const char *ranks = ranks_with_io(job, all, &seconds);
    double lost_share = seconds * lost / all / efficiency_of(job).seconds;
    if (lost_share >= LEAST_LOSS)
        add_small_io(job, worst, ranks, lost_share);
}
