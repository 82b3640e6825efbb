/* When a change to a variable counts, and how that is known. */
#ifndef MPIT_VARS_EFFECT_H
#define MPIT_VARS_EFFECT_H

#include "model/report.h"
#include "vars/measured.h"
#include "vars/plugin.h"

struct known_effect {
    enum mpit_effect effect;
    const char *evidence; /* mpi_t, rule or measured; NULL with MPIT_UNKNOWN */
    const char *why;      /* a clause, never NULL: "is read as each call is made" */
    const char *source;   /* of a rule, or NULL */
};

/* Sets `effect` and `evidence` in every variable's row, from the plugin, the measurements that
 * ship with mpit and those that mpit-probe took. The report's job row names the library. It reads
 * at most two small files, and may be called again on the same rows. */
void effect_fill(struct report *report, const struct plugin *plugin);
/* The same without reading any file. */
void effect_fill_from(struct report *report, const struct plugin *plugin,
                      const struct measured *measured);

/* The same for one variable, with the reason. `measured` may be NULL. */
struct known_effect effect_of(const struct plugin *plugin, const struct measured *measured,
                              const struct variable *variable);
/* Whether mpit can hold it for a call or a twin, though MPI_T gives it a constant scope. */
bool effect_is_held_anyway(const struct plugin *plugin, const struct variable *variable);
/* What one measurement shows by itself. */
struct known_effect effect_measured(unsigned seen);
/* Whether a measurement speaks against a rule's effect. */
bool effect_contradicted(enum mpit_effect effect, unsigned seen);

/* "before-init" */
const char *effect_name(enum mpit_effect effect);
bool effect_parse(const char *name, enum mpit_effect *effect);

#endif
