/* A job's totals over time, from its log's samples and from watching it. Start it zeroed. */
#ifndef MPIT_TUI_TRACE_H
#define MPIT_TUI_TRACE_H

#include "model/report.h"

enum { MOST_MOMENTS = 1024, MOST_FUNCTIONS = 512 };

struct totals {
    double calls, bytes, seconds;
};

struct moment {
    double time;
    double sampled; /* all ranks' time, in MPI or not; NAN in a sample that lacks it */
    struct totals all;
    struct totals *functions; /* by place in the trace's names; later names had no call yet */
    size_t count;
};

struct trace {
    struct moment rows[MOST_MOMENTS]; /* oldest first */
    size_t count;
    char *names[MOST_FUNCTIONS];
    size_t name_count;
    double ranks;
};

/* Adds a reading of PART_COUNTERS, and the job's start if this is the first. */
void trace_add_reading(struct trace *trace, const struct report *reading);
/* Adds a report's `call_samples` and `change_samples`. */
void trace_add_samples(struct trace *trace, const struct report *samples);
void trace_free(struct trace *trace);

/* The last moment not after `time`, or else the first. NULL in an empty trace. */
const struct moment *trace_at(const struct trace *trace, double time);
/* Of one function, or of all for a NULL name. */
struct totals trace_totals(const struct trace *trace, const struct moment *moment,
                           const char *name);

/* What happened between two moments. It is all NAN unless time passed between them. */
struct pace {
    double calls, bytes; /* each second */
    double share;        /* of the ranks' time */
    double per_call;     /* seconds */
    double seconds;
};

struct pace trace_pace(const struct trace *trace, const struct moment *from,
                       const struct moment *to, const char *name);
/* The same between the first and the last moment that lie within two times. */
struct pace trace_pace_within(const struct trace *trace, double from, double to, const char *name);

enum measure { MEASURE_CALLS, MEASURE_BYTES, MEASURE_SHARE, MEASURE_COUNT };

/* The mean of a measure in each of `count` equal steps; NAN for one outside the trace. */
void trace_plot(const struct trace *trace, enum measure measure, const char *name, double from,
                double to, double *values, int count);

#endif
