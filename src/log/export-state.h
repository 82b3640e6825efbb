/* A job's final settings, as the parts of mpit-log export share them. */
#ifndef MPIT_LOG_EXPORT_STATE_H
#define MPIT_LOG_EXPORT_STATE_H

#include "model/report.h"
#include "util/buffer.h"
#include "vars/plugin.h"

struct final_setting {
    const struct variable *variable;
    const char *value;
    const char *source;          /* "environment", "change 2", "needed by NAME" */
    const struct change *change; /* NULL unless the running job was given it */
    const char *sizes;           /* only in a form that has a place for them */
};

struct final_state {
    const struct report *job;
    const struct plugin *plugin;
    const struct comm *comm; /* whose own settings count, or NULL */
    bool everywhere; /* it will hold on every communicator: leave out what suits only some */
    bool guarded;    /* the shim will be there, to keep a value from calls that it does not suit */
    bool by_size;    /* for one band of a rules file: what a rule holds has its value at `bytes` */
    uint64_t bytes;

    struct final_setting *rows;
    size_t count;
    /* What the reader should know. A note of kind "missing" makes the export incomplete. */
    struct report report;
};

/* Fills in the last three fields from the others. False if memory ran out. */
bool final_state_make(struct final_state *state);
void final_state_free(struct final_state *state);
/* The variable's final value, set or not. NULL if there is none, or it is unknown. */
const char *final_value(const struct final_state *state, const char *name);
/* The value as the library wants it written. It lasts as long as the state. */
const char *final_spelling(struct final_state *state, const struct final_setting *setting);

struct export_form {
    const char *name;
    /* Adds one setting's line, or gives why the form cannot hold it. NULL for export_rules(). */
    const char *(*line)(struct buffer *, struct final_state *, const struct final_setting *);
    const char *title; /* NULL for a table, which has no comments and keeps communicators apart */
    const struct dialect *dialect; /* of the libraries that read it; NULL for all */
    /* Like `line`, for any variable of the environment. NULL if the form holds none. */
    const char *(*pair)(struct buffer *, const char *name, const char *value, const char *source);
};

/* Adds the job's recorded variables that are not among the state's rows, or notes of why not. */
void export_environment(struct buffer *out, const struct export_form *form,
                        struct final_state *state);
/* Adds comments on how the job was launched, and with which libraries and modules. */
void export_context(struct buffer *out, struct final_state *state);
/* A log may come from anywhere, so not even a name is trusted to be one. */
bool export_is_name(const char *name);

/* The forms of the libraries' own files, up to a zeroed one. They and the functions for rules files
 * are in plugins/NAME/log/. */
extern const struct export_form export_library_forms[];

/* Whether a rule holds this variable, and whether it can then go by size. */
bool export_is_in_rule(const struct plugin *plugin, const char *name);
bool export_rule_has_sizes(const struct plugin *plugin, const char *name);
/* Of a variable's settings for ranges, the one that the job's calls of that collective all had.
 * NULL if none of them counted; and so, with a note that says what is missing, if only some did. */
const struct setting *export_one_value(struct final_state *state, const struct report *in_force,
                                       const struct variable *variable);

/* Adds one line of shell that sets it, or gives why it cannot. */
const char *export_env_line(struct buffer *out, struct final_state *state,
                            const struct final_setting *setting);
/* Adds one line of comment, whatever the text. */
void export_comment(struct buffer *out, const char *text);
/* Adds the rules to `out`, and to `head` what must be the file's first line. With `all_comms`,
 * every communicator's own algorithms count. */
int export_rules(struct buffer *head, struct buffer *out, struct final_state *state, bool all_comms,
                 struct mpit_error *err);

#endif
