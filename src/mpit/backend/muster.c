#include "mpit/backend/muster.h"

#include <stdio.h>

#include "mpit/backend/board.h"
#include "mpit/backend/rank.h"

#define OPEN "open"
#define VERDICT "verdict"
#define COMPLETE "complete"
#define CHAIR_GONE (60 * NS_PER_S) /* since its notice was last seen */

/* Ranks at even steps. It is posted under its first, which is how the chair finds it. */
struct run {
    long first, step, count;
};

static int64_t patience(void)
{
    return 5 * NS_PER_S + self.size * (NS_PER_MS / 4);
}

/* Looks ever less often, and in a large job less often still, to spare the board. */
static void pause_after(int64_t waited)
{
    sleep_ns(LESSER(NS_PER_MS / 2 + waited / 4, 50 * NS_PER_MS + self.size * (NS_PER_MS / 200)));
}

static bool await_notice(const char *name, char text[NOTICE_ROOM])
{
    for (int64_t start = clock_ns(), waited = 0; !board_read(name, text);
         waited = clock_ns() - start) {
        if (waited > patience())
            return false;
        pause_after(waited);
    }
    return true;
}

static void post_ranks(const int32_t *ranks, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        int32_t step = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
        for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == step;)
            end++;
        char name[16], text[NOTICE_ROOM];
        snprintf(name, sizeof name, "%d", ranks[first]);
        snprintf(text, sizeof text, "%d.%zu", step, end - first);
        board_post(name, text);
    }
}

static bool attend(const int32_t *ranks, size_t count)
{
    char text[NOTICE_ROOM];
    if (!await_notice(OPEN, text) || board_read(VERDICT, text))
        return false;
    post_ranks(ranks, count);
    for (int64_t seen = clock_ns(); !await_notice(VERDICT, text);) {
        if (board_read(OPEN, text))
            seen = clock_ns();
        else if (clock_ns() - seen > CHAIR_GONE)
            return false;
    }
    return same(text, COMPLETE);
}

static bool await_run(struct run *run)
{
    char name[24], text[NOTICE_ROOM], *end;
    snprintf(name, sizeof name, "%ld", run->first);
    if (!await_notice(name, text))
        return false;
    run->step = strtol(text, &end, 10);
    run->count = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return run->step > 0 && run->count > 0 &&
           run->count - 1 <= (self.size - 1 - run->first) / run->step;
}

static bool count_heads(const int32_t *ranks, size_t count)
{
    bool *present = calloc((size_t)self.size, sizeof *present), complete = present != NULL;
    for (size_t i = 0; present && i < count; i++)
        present[ranks[i]] = true;
    for (struct run run = {0}; complete && run.first < self.size; run.first++) {
        if (present[run.first])
            continue;
        complete = await_run(&run);
        for (long i = 0; complete && i < run.count; i++)
            present[run.first + i * run.step] = true;
    }
    free(present);
    return complete;
}

/* A post that seems to have failed may stand all the same, so the chair obeys what it reads. */
static bool chair(const int32_t *ranks, size_t count)
{
    char text[NOTICE_ROOM];
    bool complete = board_post(OPEN, "yes") && count_heads(ranks, count);
    if (board_post(VERDICT, complete ? COMPLETE : "partial"))
        return complete;
    complete = complete && await_notice(VERDICT, text) && same(text, COMPLETE);
    if (!complete) {
        board_clear(false); /* which may make room */
        board_post(VERDICT, "partial");
    }
    return complete;
}

bool muster(const int32_t *ranks, size_t count)
{
    return count && board_open() && (ranks[0] == 0 ? chair : attend)(ranks, count);
}
