#include "diagnose/deaths.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "diagnose/check.h"
#include "diagnose/stacks.h"
#include "util/base.h"
#include "util/ranges.h"

/* A launcher kills the other ranks within milliseconds, so a fault that is seen this much later
 * than one of those deaths is still the cause. Hosts' clocks differ. */
#define SLACK_ON_HOST 0.1
#define SLACK_ACROSS_HOSTS 5.0
#define AT_ONCE 0.1

#define SENT_SIGNALS "SIGTERM,SIGINT,SIGHUP,SIGQUIT,SIGUSR1,SIGUSR2,SIGXCPU,SIGALRM"
#define FAULT_SIGNALS "SIGSEGV,SIGBUS,SIGFPE,SIGILL"

static bool is_launcher(const struct death *death)
{
    return !death->ranks;
}

static bool has_signal(const struct death *death, const char *list)
{
    return death->signal && text_in_list(list, death->signal);
}

static bool ran_out_of_memory(const struct death *death)
{
    return death->oom_kills > 0 && death->exit_status == UNKNOWN &&
           (!death->signal || has_signal(death, "SIGKILL"));
}

/* Whether no other rank's end can have led to it. */
static bool is_own_fault(const struct death *death)
{
    return has_signal(death, FAULT_SIGNALS) || death->abort_code != UNKNOWN ||
           ran_out_of_memory(death);
}

/* A library aborts inside MPI when a peer dies, but outside MPI it is the program that does. */
static bool aborted_by_itself(const struct death *death)
{
    return has_signal(death, "SIGABRT") && !death->call;
}

static const struct death *earlier(const struct death *so_far, const struct death *death)
{
    return !so_far || death->time < so_far->time ? death : so_far;
}

struct cause {
    enum ending ending;
    const struct death *first;    /* of the ranks */
    const struct death *launcher; /* if that was killed before any of them */
};

static enum ending ending_of(const struct job *job, struct cause cause)
{
    const struct death *first = cause.first;
    if (job->ending == ENDING_STUCK)
        return ENDING_STUCK;
    if (first->abort_code != UNKNOWN)
        return ENDING_ABORT;
    if (ran_out_of_memory(first))
        return ENDING_OUT_OF_MEMORY;
    if (is_own_fault(first))
        return ENDING_CRASH;
    if (has_signal(cause.launcher ? cause.launcher : first, SENT_SIGNALS) ||
        job->sigterm <= first->time + AT_ONCE)
        return ENDING_TERMINATED;
    if (cause.launcher || has_signal(first, "SIGKILL"))
        return ENDING_KILLED;
    if (first->signal)
        return ENDING_CRASH;
    if (first->exit_status != UNKNOWN)
        return first->finalized ? ENDING_EXIT_AFTER_FINALIZE : ENDING_EXIT;
    return ENDING_UNKNOWN;
}

static struct cause cause_of(const struct report *job)
{
    const struct death *first = NULL, *fault = NULL, *launcher = NULL;
    FOR_EACH (death, job->deaths)
        first = is_launcher(death) ? first : earlier(first, death);
    if (!first)
        return (struct cause){0};
    /* A launcher that kills its ranks may exit before they have gone. But ranks that exit after it
     * have lost it. */
    FOR_EACH (death, job->deaths) {
        if (is_launcher(death) && (death->exit_status == UNKNOWN || first->exit_status != UNKNOWN))
            launcher = earlier(launcher, death);
        else if (!is_launcher(death) && (is_own_fault(death) || (has_signal(first, "SIGKILL") &&
                                                                 aborted_by_itself(death))))
            fault = earlier(fault, death);
    }
    if (fault && first->exit_status == UNKNOWN &&
        fault->time - first->time <
            (same(fault->host, first->host) ? SLACK_ON_HOST : SLACK_ACROSS_HOSTS))
        first = fault;
    struct cause cause = {.first = first};
    /* One that is killed together with the ranks may be seen a moment after them. */
    if (launcher && first != fault &&
        launcher->time < first->time + (launcher->signal && first->signal ? AT_ONCE : 0))
        cause.launcher = launcher;
    cause.ending = ending_of(job->jobs.rows, cause);
    return cause;
}

static const char *signal_of(struct cause cause)
{
    const struct death *death = cause.launcher ? cause.launcher : cause.first;
    if (cause.ending == ENDING_TERMINATED && !has_signal(death, SENT_SIGNALS))
        return "SIGTERM"; /* which mpitd got */
    return cause.ending == ENDING_ABORT ? NULL : death->signal;
}

void deaths_sum_up(struct report *job)
{
    struct cause cause = cause_of(job);
    struct job *row = job->jobs.rows;
    if (!cause.first)
        return;
    bool from_outside =
        cause.launcher || cause.ending == ENDING_TERMINATED || cause.ending == ENDING_STUCK;
    row->ending = cause.ending;
    row->signal = signal_of(cause);
    row->first_rank = from_outside ? UNKNOWN : cause.first->rank;
    row->exit_status = from_outside                   ? UNKNOWN
                       : cause.ending == ENDING_ABORT ? cause.first->abort_code
                                                      : cause.first->exit_status;
}

/* For a job with no ending: whether mpitd went before it could log one. */
static bool was_cut_short(const struct job *job)
{
    return job->state == JOB_LOST || (job->state == JOB_ABORTED && job->sigterm > 0);
}

struct phrase ending_phrase(const struct job *job)
{
    struct phrase who = job->first_rank >= 0 ? phrase_of("rank %" PRId64, job->first_rank)
                                             : (struct phrase){"a rank"};
    const char *signal = text_or(job->signal, "a signal");
    switch (job->ending) {
    case ENDING_CRASH:
        return phrase_of("%s crashed with %s", who.s, signal);
    case ENDING_ABORT:
        return phrase_of("%s called MPI_Abort with code %" PRId64, who.s, job->exit_status);
    case ENDING_EXIT:
        return phrase_of("%s exited with status %" PRId64 " before MPI_Finalize", who.s,
                         job->exit_status);
    case ENDING_EXIT_AFTER_FINALIZE:
        return phrase_of("%s exited with status %" PRId64 " after MPI_Finalize", who.s,
                         job->exit_status);
    case ENDING_OUT_OF_MEMORY:
        return phrase_of("%s was killed for lack of memory", who.s);
    case ENDING_TERMINATED:
        return phrase_of("killed by %s", signal);
    case ENDING_KILLED:
        return job->first_rank >= 0 ? phrase_of("killed by SIGKILL, %s first", who.s)
               : job->signal        ? phrase_of("its launcher was killed by %s", signal)
                                    : phrase_of("its launcher ended before its ranks");
    case ENDING_STUCK:
        return phrase_of("ended by mpit, as asked, for being stuck");
    case ENDING_UNKNOWN:
        return phrase_of("%s died first, of an unknown cause", who.s);
    default:
        return phrase_of("%s", !was_cut_short(job) ? ""
                               : job->sigterm > 0  ? "mpitd was stopped by SIGTERM"
                                                   : "its end was not logged");
    }
}

struct phrase ending_label(const struct job *job)
{
    if (job->ending == ENDING_EXIT_AFTER_FINALIZE)
        return phrase_of("exit %" PRId64 " after MPI_Finalize", job->exit_status);
    if (job->ending == ENDING_EXIT || job->ending == ENDING_ABORT)
        return phrase_of("%s %" PRId64, job->ending == ENDING_EXIT ? "exit" : "MPI_Abort",
                         job->exit_status);
    struct phrase label = {""};
    if (job->ending == ENDING_CRASH || job->ending == ENDING_TERMINATED ||
        job->ending == ENDING_KILLED)
        label = phrase_of("%s (%.16s)", job->ending == ENDING_CRASH ? "crash" : "killed",
                          text_or(job->signal, job->first_rank >= 0 ? "?" : "launcher"));
    else if (job->ending)
        label =
            phrase_of("%s", job->ending == ENDING_STUCK ? "ended" : job_endings.words[job->ending]);
    else if (was_cut_short(job) && job->sigterm > 0)
        label = phrase_of("SIGTERM");
    return job->stuck_seconds > 0 ? phrase_of("%s%sstuck", label.s, *label.s ? ", " : "") : label;
}

static void describe_how(struct buffer *out, const struct death *death)
{
    if (death->abort_code != UNKNOWN)
        buffer_printf(out, "called MPI_Abort with code %" PRId64, death->abort_code);
    else if (death->signal)
        buffer_printf(out, "died of %s", death->signal);
    else if (death->exit_status != UNKNOWN)
        buffer_printf(out, "exited with status %" PRId64, death->exit_status);
    else
        buffer_printf(out, "ended");
}

static void describe_place(struct buffer *out, const struct death *death)
{
    struct frame place = {.symbol = death->symbol,
                          .file = death->file,
                          .line = death->line,
                          .object = death->object,
                          .offset = death->offset};
    if (death->abort_code != UNKNOWN && death->object)
        buffer_printf(out, " It did so in ");
    else if (death->abort_code != UNKNOWN)
        return;
    else if (death->finalized)
        buffer_printf(out, " It had called MPI_Finalize%s", death->object ? ", in " : "");
    else if (death->call)
        buffer_printf(out, " It was in %s%s", death->call, death->object ? ", from " : "");
    else
        buffer_printf(out, " It was outside MPI%s",
                      death->object ? "; its last MPI call was in " : "");
    if (death->object)
        frame_describe(out, &place);
    buffer_printf(out, ".");
}

static void describe_memory(struct buffer *out, const struct death *death)
{
    if (ran_out_of_memory(death) && death->memory_limit > 0)
        buffer_printf(out, " The kernel killed it as its cgroup reached the memory limit of %s.",
                      text_bytes((double)death->memory_limit).s);
    else if (ran_out_of_memory(death))
        buffer_printf(out, " The kernel killed a process of its cgroup for lack of memory.");
    else if (has_signal(death, "SIGKILL"))
        buffer_printf(out, death->oom_kills == UNKNOWN
                               ? " Whether memory ran out is unknown: its cgroup could not be read."
                               : " It was not killed for lack of memory.");
}

static void describe_rest(struct buffer *out, const struct report *job, const struct death *first)
{
    int64_t others = -1;
    double last = first->time;
    bool all_alike = true;
    FOR_EACH (death, job->deaths) {
        if (is_launcher(death))
            continue;
        others += ranges_count(death->ranks);
        last = fmax(last, death->last_time);
        all_alike &= same(death->signal, first->signal);
    }
    if (others <= 0)
        return;
    buffer_printf(out, "\n%" PRId64 " other rank%s ended within %s", others, others > 1 ? "s" : "",
                  text_duration(last - first->time).s);
    if (all_alike && has_signal(first, "SIGKILL") && last - first->time < AT_ONCE &&
        !ran_out_of_memory(first))
        buffer_printf(out, ", also of SIGKILL: either all were killed together, or the launcher "
                           "killed them for this one's death or for an MPI error");
    else if (ranges_count(first->ranks) > 1)
        buffer_printf(out, ". The way and place were the same for %s",
                      ranks_phrase(first->ranks).s);
    buffer_printf(out, ".");
}

static const char *evidence_for(struct report *job, struct cause cause)
{
    const struct job *row = job->jobs.rows;
    const struct death *first = cause.first;
    struct buffer text = {0};
    if (cause.ending == ENDING_STUCK)
        buffer_printf(&text, "It had been stuck for %s, so mpitd sent its ranks SIGTERM. ",
                      text_duration(row->stuck_seconds).s);
    else if (cause.launcher)
        buffer_printf(&text, "The launcher on %s ended before the ranks did. ",
                      text_or(cause.launcher->host, "?"));
    else if (cause.ending == ENDING_TERMINATED)
        buffer_printf(&text, "%s comes from outside, as at a time limit or a cancellation. ",
                      signal_of(cause));
    buffer_printf(&text, "Rank %s (%s) went first: it ", text_number(first->rank).s,
                  text_or(first->host, "?"));
    describe_how(&text, first);
    buffer_printf(&text, " at %s, after %s.", text_date(first->time).s,
                  text_duration(fmax(first->time - row->started, 0)).s);
    describe_place(&text, first);
    describe_memory(&text, first);
    if (cause.ending == ENDING_UNKNOWN)
        buffer_printf(&text, " It did not call exit(), and the kernel did not tell how it ended.");
    if (!cause.launcher)
        describe_rest(&text, job, first);
    FOR_EACH (note, job->notes) {
        if (same(note->kind, "harmful") && note->text && cause.ending != ENDING_TERMINATED)
            buffer_printf(&text, "\nA setting may be the cause: %s.", note->text);
    }
    const char *kept = report_text(job, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

const char fix_if_killed_stuck[] =
    "The job was stuck by then, so a longer time limit may not help.";

static const char *fix_for(const struct job *job, enum ending ending)
{
    switch (ending) {
    case ENDING_CRASH:
        return "For the faulting line, look for a backtrace in the job's stderr, or run it again "
               "with core files on (ulimit -c unlimited).";
    case ENDING_OUT_OF_MEMORY:
        return "Ask for more memory, or put fewer ranks on each host.";
    case ENDING_TERMINATED:
    case ENDING_KILLED:
    case ENDING_STUCK:
        return job->stuck_seconds > 0
                   ? fix_if_killed_stuck
                   : "Look in the job's stderr and the batch system's record for who ended it. If "
                     "it was the time limit, ask for more time.";
    default:
        return "Look in the job's stderr for that rank's reason.";
    }
}

static void add_lost(struct report *job)
{
    const struct job *row = job->jobs.rows;
    struct finding finding = {.ranks = ranks_all(job), .lost_share = NAN};
    if (row->sigterm > 0) {
        finding.title = "The job was sent SIGTERM, and its end was not seen";
        finding.evidence = report_printf(
            job,
            "mpitd got SIGTERM at %s, as a job's processes do at a time limit. It was gone before "
            "it could log how the ranks ended.",
            text_date(row->sigterm).s);
    } else {
        finding.title = "The job was killed without warning, or mpitd was";
        finding.evidence = report_printf(
            job,
            "mpitd last wrote the log at %s, and has gone without logging an end. That happens "
            "when SIGKILL reaches all of a job's processes, or when %s fails.",
            text_date(row->updated).s, text_or(row->host, "its host"));
    }
    finding.fix = fix_for(row, ENDING_KILLED);
    finding_add(job, KIND_KILLED, finding);
}

void check_deaths(struct report *job)
{
    const struct job *row = job->jobs.rows;
    struct cause cause = cause_of(job);
    if (!cause.first) {
        const char *why = "the log does not say how the ranks ended";
        bool is_untold = row->state == JOB_ABORTED || report_lacks(job, PART_DEATHS);
        if (was_cut_short(row))
            add_lost(job);
        if (was_cut_short(row) || is_untold)
            unchecked_add(job, KIND_CRASH, "%s", why);
        if (!was_cut_short(row) && is_untold)
            unchecked_add(job, KIND_KILLED, "%s", why);
        return;
    }
    deaths_sum_up(job);
    bool was_killed = cause.ending == ENDING_UNKNOWN ? row->stuck_seconds > 0
                                                     : cause.ending >= ENDING_OUT_OF_MEMORY;
    struct phrase title = ending_phrase(row);
    if (starts_with(title.s, "killed") || starts_with(title.s, "ended"))
        title = phrase_of("The job was %s", title.s);
    *title.s = (char)toupper((unsigned char)*title.s);
    struct finding finding = {.title = report_text(job, title.s),
                              .ranks = row->first_rank == UNKNOWN ? ranks_all(job)
                                       : was_killed
                                           ? report_printf(job, "%" PRId64, row->first_rank)
                                           : cause.first->ranks,
                              .evidence = evidence_for(job, cause),
                              .fix = fix_for(row, cause.ending),
                              .lost_share = NAN};
    finding_add(job, was_killed ? KIND_KILLED : KIND_CRASH, finding);
}
