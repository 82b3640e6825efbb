/* Whether one setting can take effect in this job without harming it, and by which route. */
#ifndef MPIT_DAEMON_VALIDATE_H
#define MPIT_DAEMON_VALIDATE_H

#include "daemon/record.h"
#include "util/buffer.h"

struct validation {
    const struct record *record;
    const struct report *comms;
    const struct comm *comm;     /* NULL for job-wide */
    const struct report *values; /* `setting` rows: what will be in force there */
    bool force;
    struct buffer limits;  /* what the user should know, though the setting goes ahead */
    struct mpit_error why; /* for a refusal */
};

enum validity { GO_AHEAD, REFUSED, NEEDS_RESTART };

/* Fills in how ranks are to hold the variable at this value. It cannot fail. */
void validate_describe(const struct validation *validation, const struct variable *variable,
                       const char *value, struct order_setting *setting);
/* Judges what validate_describe() made. With `force`, it may lift the setting's conditions. */
enum validity validate_setting(struct validation *validation, const struct variable *variable,
                               struct order_setting *setting);
/* The text of the job's note of this kind, or NULL. */
const char *validate_obstacle(const struct report *job, const char *kind);

/* For the parts of validation. Each of these two takes its text from `why`: a limit to tell of, and
 * a refusal that --force overrides. */
void validate_add_limit(struct validation *validation);
enum validity validate_unless_forced(struct validation *validation);
enum validity validate_owner(struct validation *validation, const struct order_setting *setting);
enum validity validate_layout(struct validation *validation, const struct variable *variable,
                              const char *value);

#endif
