/* A call site in words. */
#ifndef MPIT_MODEL_SITES_H
#define MPIT_MODEL_SITES_H

#include "model/report.h"

struct site_text {
    char s[200];
};

/* "solver.c:88"; without a line, "solver+0x12f4"; or "other places" for the row that sums those
 * that have no row of their own. */
struct site_text site_place(const struct site *site);
/* A symbol without C++'s result, template arguments and parameters: "Grid<>::exchange". "-" for
 * NULL. */
struct site_text symbol_short(const char *symbol);

#endif
