/* Everything that can wait on a daemon or a disk, done on other threads so that keys never do.
 * These functions are for the drawing thread. The threads last as long as the process. */
#ifndef MPIT_TUI_FEED_H
#define MPIT_TUI_FEED_H

#include "tui/model.h"
#include "tui/request.h"

/* What is on show, and so worth fetching. */
struct wish {
    double interval;
    bool paused, jobs, pvars, catalog;
    unsigned parts;        /* beyond READING_PARTS */
    unsigned stacks_asked; /* each new number but 0 has the stacks read once */
};

/* Gives a descriptor that is readable when there is news, or -1. */
int feed_start(const struct model *model, struct wish wish, struct mpit_error *err);
/* Follows the model's job from now on. */
void feed_follow(const struct model *model);
void feed_wish(struct wish wish);
/* Takes the request over, and runs it. */
int feed_send(struct ui_request *request);
/* Puts the news into the model. Gives a request that is done, for the caller to free, or NULL. */
struct ui_request *feed_deliver(struct model *model);

#endif
