/* How both kinds of tuning show their progress and their gains. */
#ifndef MPIT_TUNE_SHOW_H
#define MPIT_TUNE_SHOW_H

#include <jansson.h>

#include "tune/race.h"
#include "util/text.h"

/* On a terminal, in place of the last such line. False if stderr is none. */
bool show_progress(const char *text);
/* "31% (28 to 35)" of time saved. */
struct phrase show_gain(struct estimate estimate);
json_t *show_gain_json(struct estimate estimate);
/* The word in JSON. */
const char *show_verdict(enum race_verdict verdict);

#endif
