/* What the parts of mpit-tune --relaunch share. docs/tuning.md has the method. */
#ifndef MPIT_RELAUNCH_RELAUNCH_H
#define MPIT_RELAUNCH_RELAUNCH_H

#include "relaunch/pace.h"
#include "tune/race.h"
#include "util/command.h"
#include "util/paths.h"
#include "vars/plugin.h"

enum { MOST_CANDIDATES = TRIAL_CANDIDATES - 1 };

/* One edit of the launch. A set of them is a bit for each. */
struct candidate {
    const char *label;
    enum origin { FROM_USER, FROM_FINDING, FROM_REMOVAL, FROM_EVIDENCE } origin;
    const char *setting; /* that a removal is of */
    size_t first, count; /* of its remedies, among those of `text` */
    const char *dropped; /* why, as a phrase */
    bool is_checked;     /* a run has shown that its variables reach the ranks */
    double log_sum;      /* of its times over those without it */
    int rounds;
};

/* One of the user's settings, and what is known of its effect on the time. */
struct inherited {
    const char *name, *value;
    enum effect { UNTESTED, DEAD, NO_DIFFERENCE, NEEDED, CHANGED } effect;
    const char *why;
};

struct run {
    enum { RUN_CUT, RUN_ENDED, RUN_FAILED, RUN_STOPPED } outcome; /* the last by us, too early */
    struct mpit_error why; /* of a failure, as a phrase: "hung" */
    double seconds;
    double longest_pause; /* in its calls, or before the first */
    size_t job;           /* how many had started, when that of `pace` did */
    struct pace pace;
    struct report rows; /* of that job, if they were asked for */
};

struct relaunch {
    /* What was asked for. */
    char **command;
    struct words varied;
    double each, budget; /* the first is 0 for whole runs */
    bool only_varied, dry_run, control, json;

    int64_t started, deadline;
    char folder[PATH_MAX]; /* the runs' own MPIT_HOME */
    const char *input;     /* the file that is their standard input */
    off_t input_from;
    struct run first; /* with all rows and findings */
    double from_call;
    struct plugin plugin;

    struct {
        struct candidate rows[MOST_CANDIDATES];
        size_t count;
    } candidates;
    struct {
        struct inherited rows[4 * MOST_CANDIDATES];
        size_t count;
    } settings;
    struct report text; /* remedies, notes, and what was left out as `unchecked` rows */

    size_t runs;
    uint64_t winners, best; /* the second is what the last final was about, if it did not win */
    struct race_result result, without_settings;
    bool is_unfinished;
};

/* relaunch.c: does what was asked for, prints what came of it, and gives the exit status. */
int relaunch_tune(struct relaunch *relaunch);
/* What is left of the budget; none once interrupted. */
double relaunch_seconds_left(const struct relaunch *relaunch);

/* run.c. The first run is ended once its work is steady, and sets `from_call`. */
void relaunch_run_first(struct relaunch *relaunch);
void relaunch_run(struct relaunch *relaunch, char **command, unsigned parts, struct run *run);
void run_free(struct run *run);
/* Adds the last lines that the latest run printed. */
void relaunch_output(struct buffer *out, const struct relaunch *relaunch, size_t lines);

/* candidates.c */
int relaunch_list_candidates(struct relaunch *relaunch, struct mpit_error *err);
/* Starts one, whose remedies are those that are added to `text` until it is offered. */
struct candidate candidate_begin(const struct relaunch *relaunch, enum origin origin);
void candidate_add(struct relaunch *relaunch, enum remedy_action action, const char *name,
                   const char *value);
/* False if it is a repeat, changes nothing, or cannot be put on the line. */
bool candidate_offer(struct relaunch *relaunch, struct candidate candidate);
/* Offers one value for a variable of the library, or if that is NULL, of the environment. */
int candidate_offer_value(struct relaunch *relaunch, struct candidate candidate,
                          const struct variable *variable, const char *name, const char *value,
                          struct mpit_error *err);
void relaunch_leave_out(struct relaunch *relaunch, const char *what, const char *why);
bool candidates_conflict(const struct relaunch *relaunch, uint64_t a, uint64_t b);
/* The remedies of a set, in an empty report; and the launch with them, which the caller frees. */
void relaunch_remedies(const struct relaunch *relaunch, uint64_t set, struct report *out);
char **relaunch_command(struct relaunch *relaunch, uint64_t set);

/* evidence.c: offers what the first run speaks for. */
void relaunch_offer_findings(struct relaunch *relaunch);
void relaunch_offer_removals(struct relaunch *relaunch);
void relaunch_offer_bindings(struct relaunch *relaunch);
/* plugin-candidates.c */
void relaunch_offer_plugins(struct relaunch *relaunch);

/* search.c: finds the winners, and the settings that make no difference. Gives 1 if it stopped
 * because the calls of two runs did not line up. */
int relaunch_search(struct relaunch *relaunch, struct mpit_error *err);

/* print.c */
void relaunch_print_plan(struct relaunch *relaunch);
void relaunch_show_progress(const struct relaunch *relaunch, const char *doing);
void relaunch_print(struct relaunch *relaunch);

static inline uint64_t set_of(const struct relaunch *relaunch, const struct candidate *candidate)
{
    return UINT64_C(1) << (candidate - relaunch->candidates.rows);
}

#endif
