/* Listing a library's variables so that one which crashes costs only itself. */
#ifndef MPIT_INSPECT_LIST_H
#define MPIT_INSPECT_LIST_H

#include "mpit/inspect/module.h"

int list_guarded(struct report *report, const struct plugin *plugin, struct mpit_error *err);

#endif
