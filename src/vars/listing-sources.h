/* What mpit-vars shows of the libraries below MPI; see vars/source.h. */
#ifndef MPIT_VARS_LISTING_SOURCES_H
#define MPIT_VARS_LISTING_SOURCES_H

#include "vars/source.h"
#include "vars/why.h"

/* Lists one source into an empty subject, from the copy that the job or library `of` has. The error
 * is a sentence. */
int subject_of_source(struct subject *subject, const struct variable_source *source,
                      const struct subject *of, struct mpit_error *err);

#endif
