/* Reading the clock twice costs more than the rest of a wrapper, but that matters only in a tight
 * loop. So every call is timed, until a shape has made many in quick and even succession. Then
 * short timed batches alternate with long untimed ones.
 *
 * An untimed batch's length is known exactly, and its share in MPI is taken to be that of the timed
 * ones. If it was slow, nobody knows whether a call or the program was. That time is a debt: all
 * calls are timed again until it is a fiftieth of the time that has passed. So long calls among
 * short ones keep a shape timed, and what is missed stays small.
 *
 * There is no floating point here, since a program may trap or test its exceptions. */
#include "mpit/backend/batches.h"

#include "mpit/backend/clock.h"
#include "net/handshake.h"

enum {
    TIMED_CALLS = 128,
    FIRST_TIMED = 1 << 14, /* calls of a shape, before any is left untimed */
    MOST_UNTIMED = 4096,
    LONGEST_DEBT = 1 << 22, /* in calls */
    PARTS_PER_DEBT = 50,
    MEAN = 16, /* a running mean moves by this part of a difference, and is kept times this */
};

static int64_t microseconds(int64_t count)
{
    return self.page->clock.per_second * count / 1000000;
}

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return GREATER(least, LESSER(value, most));
}

static int64_t scaled(int64_t value, int64_t part, int64_t whole)
{
    return whole > 0 ? (int64_t)((__int128)value * within(part, 0, whole) / whole) : 0;
}

/* What this many calls usually take when they are timed, with the program's work between them. */
static int64_t usual_wall(const struct batch_state *batch, int64_t calls)
{
    return batch->wall / MEAN * calls / TIMED_CALLS;
}

/* An untimed batch lasts about a millisecond at most. */
static int64_t untimed_calls(const struct batch_state *batch)
{
    return LESSER(microseconds(1000) * TIMED_CALLS * MEAN / (batch->wall + 1), MOST_UNTIMED);
}

/* The delay that would not stand out in an untimed batch. */
static int64_t tolerance(const struct batch_state *batch)
{
    return usual_wall(batch, GREATER(untimed_calls(batch), TIMED_CALLS)) / 4;
}

/* A missed delay is taken to have been where the next timed one of about its length is. */
static void explain_missed(struct shape *shape, int64_t delay, int64_t inside)
{
    struct batch_state *batch = &shape->batch;
    if (delay < batch->missed_each / 2 || delay > 2 * batch->missed_each)
        return;
    shape->tally.ticks += scaled(batch->missed, inside, delay);
    batch->missed = batch->missed_each = 0;
}

/* Both of these give the batch's delay. */
static int64_t settle_timed(struct shape *shape, int64_t wall, int64_t inside)
{
    struct batch_state *batch = &shape->batch;
    /* The program also waits for the part of a wrapper that is outside its two readings. */
    int64_t unseen = within(wall - inside, 0, TIMED_CALLS * self.page->clock.read_cost * 5 / 64);
    shape->tally.ticks += unseen;
    inside += unseen;

    int64_t delay = wall - batch->wall / MEAN;
    if (!batch->wall || 2 * wall < batch->wall / MEAN) {
        batch->wall = wall * MEAN;
        batch->inside = inside * MEAN;
        batch->deviation = batch->wall / 4;
        return 0;
    }
    if (delay > tolerance(batch)) {
        explain_missed(shape, delay, inside - batch->inside / MEAN);
        batch->wall += batch->wall / MEAN; /* in case it is the new pace */
        batch->inside += batch->inside / MEAN;
        return delay;
    }
    batch->deviation +=
        llabs(inside - scaled(wall, batch->inside, batch->wall)) - batch->deviation / MEAN;
    batch->wall += delay;
    batch->inside += inside - batch->inside / MEAN;
    return 0;
}

/* `inside` is the time of any calls that were timed after all. */
static int64_t settle_untimed(struct shape *shape, int64_t wall, int64_t inside)
{
    struct batch_state *batch = &shape->batch;
    int64_t reads = LESSER(self.page->clock.read_cost * 2 * TIMED_CALLS, batch->wall * 3 / 4);
    int64_t usual = scaled(usual_wall(batch, batch->calls), batch->wall - reads, batch->wall);
    int64_t rest = GREATER(wall - inside, 0);
    /* A processor may overlap its readings with other work, so leaving them out can save nothing.
     */
    bool is_slow = rest > GREATER(usual + tolerance(batch), usual_wall(batch, batch->calls));
    int64_t delay = is_slow ? rest - usual : 0;
    int64_t estimate = scaled(rest - delay, batch->inside - reads, batch->wall - reads);
    shape->tally.ticks += estimate;
    shape->tally.squares += (unsigned __int128)((__int128)estimate * (estimate / batch->calls));
    shape->tally.error += 1 + scaled(rest - delay, batch->deviation, batch->wall);

    /* The daemon would have found a call that lasted any longer. */
    int64_t missed = LESSER(delay, microseconds(LOOK_INTERVAL / 1000));
    shape->tally.error += missed;
    if (delay == missed && missed > 2 * batch->missed_each) {
        batch->missed = batch->missed_each = missed;
    } else if (delay == missed && missed >= batch->missed_each / 2) {
        batch->missed += missed;
    }
    return delay + inside;
}

static bool is_steady(const struct shape *shape)
{
    const struct batch_state *batch = &shape->batch;
    return shape->tally.calls >= FIRST_TIMED && batch->debt <= 0 &&
           batch->wall / MEAN < microseconds(4L * TIMED_CALLS) &&
           batch->deviation <= batch->wall / 16;
}

void batch_begin(struct shape *shape)
{
    struct batch_state *batch = &shape->batch;
    int64_t now = clock_ticks(), wall = within(now - batch->began, 0, INT64_C(1) << 44);
    int64_t inside = within(shape->tally.ticks - batch->ticks_before, 0, wall);
    if (batch->calls) {
        int64_t delay = (shape->is_timed ? settle_timed : settle_untimed)(shape, wall, inside);
        batch->debt = within(batch->debt + delay - wall / PARTS_PER_DEBT, -microseconds(2000),
                             usual_wall(batch, LONGEST_DEBT / PARTS_PER_DEBT));
    }
    shape->is_timed = !shape->is_timed || !is_steady(shape);
    batch->calls = TIMED_CALLS;
    if (!shape->is_timed) { /* of a varying length, so as not to keep step with the program */
        uint64_t most = (uint64_t)untimed_calls(batch);
        batch->calls = (int64_t)(most - hash_mix((uint64_t)now, most) % (most / 2 + 1));
    }
    batch->began = now;
    batch->ticks_before = shape->tally.ticks;
    shape->left = (int32_t)batch->calls;
}
