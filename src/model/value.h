/* A variable's values: from what users type to the one form in rows.h, and back for display. */
#ifndef MPIT_MODEL_VALUE_H
#define MPIT_MODEL_VALUE_H

#include "model/rows.h"
#include "util/buffer.h"
#include "util/text.h"

/* The longest value that can be set, with its NUL. MPICH aborts on a string of 384. */
enum { VALUE_ROOM = 256 };

/* The last item of `choices` when any other number is legal too. */
#define CHOICES_OPEN "..."

struct choice {
    int64_t number;
    char name[64];
};

/* Reads one choice from a variable's `choices` and advances the cursor. False at the end. */
bool choice_next(const char **cursor, struct choice *choice);
/* Adds "ignore (0), basic_linear (1), ...". */
void choices_describe(struct buffer *out, const struct variable *variable);

/* Checks type, range, length and legal names. Takes names in any case, 16k, 0x10, yes and off. */
int value_parse(const struct variable *variable, const char *typed, char value[VALUE_ROOM],
                struct mpit_error *err);
/* The name of this value. False if it has none. */
bool value_name(const struct variable *variable, const char *value, struct choice *choice);
/* Adds the value as libraries want it in the environment: by name, where it has one. */
void value_for_environment(struct buffer *out, const struct variable *variable, const char *value);
/* "pipeline (3)", "16384" or "unknown", cut to fit. Takes a NULL variable or value. */
struct phrase value_describe(const struct variable *variable, const char *value);

#endif
