#include "mpit/backend/visit.h"

#include "mpit/backend/batches.h"
#include "mpit/backend/clock.h"
#include "mpit/backend/sites.h"

static struct shape_key key_of(const struct shape *shape)
{
    return (struct shape_key){shape->caller, shape->comm, shape->name.call, shape->size_bit};
}

/* The quick path reads only the counter, and leaves a negative start to visit_stop_clock(). */
static int64_t start_clock(void)
{
    return self.page->clock.uses_counter ? ticks_of_counter() : -clock_ns();
}

void visit_stop_clock(struct thread_stats *stats)
{
    struct thread_state *now = &stats->now;
    int64_t started = now->started;
    if (!started)
        return;
    struct tally *tally = &SHAPE_AT(stats, now->shape)->tally;
    int64_t ticks = clock_ticks() - llabs(started);
    now->started = 0;
    tally_add_time(tally, ticks);
    tally->error += now->doubt;
    now->doubt = 0;
}

/* An error handler may leave a call by longjmp() or an exception, and so without our knowing. */
static bool is_still_in_call(const struct thread_state *now, uintptr_t stack)
{
    if (stack >= now->stack)
        return false;
#ifdef __x86_64__
    enum { NEARBY = 1 << 16 }; /* further off, it may be on another stack, which may be gone */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is a register */
    return now->stack - stack > NEARBY || ((const uintptr_t *)now->stack)[-1] == now->caller;
#else
    return true;
#endif
}

static COLD void interrupt(struct visit *visit, uintptr_t stack)
{
    struct thread_stats *stats = visit->stats;
    struct thread_state *now = &stats->now;
    visit->is_nested = is_still_in_call(now, stack);
    visit->outer = (struct outer_call){key_of(SHAPE_AT(stats, now->shape)), now->peer, now->tag,
                                       now->bytes, now->stack};
    if (visit->is_nested)
        visit_stop_clock(stats);
    now->started = 0;
}

static COLD void resume(const struct visit *visit)
{
    struct thread_state *now = &visit->stats->now;
    const struct outer_call *outer = &visit->outer;
    now->shape_name = shape_find(visit->stats, &outer->key)->name.all;
    now->peer = outer->peer;
    now->tag = outer->tag;
    now->caller = outer->key.caller;
    now->bytes = outer->bytes;
    now->stack = outer->stack;
    now->started = start_clock();
}

void visit_enter(struct visit *visit, enum call_id call, struct frame_at *at,
                 struct communicator *comm, uint64_t bytes)
{
    struct thread_stats *stats = visit->stats;
    struct thread_state *now = &stats->now;
    visit->call = call;
    visit->is_nested = false;
    if (UNLIKELY(!stats->is_in_page)) {
        now->call = call;
        return;
    }
    site_find_caller(at);
    if (UNLIKELY(now->call))
        interrupt(visit, at->stack);
    now->bytes = bytes == BYTES_UNKNOWN ? 0 : bytes;
    struct shape *shape =
        shape_find(stats, &(struct shape_key){at->address, comm, call, size_bit_of(now->bytes)});
    bool is_timed = true;
    if (bytes != BYTES_UNKNOWN) { /* or else it may belong to another shape's batch */
        if (shape->left <= 0)
            batch_begin(shape);
        shape->left--;
        is_timed = shape->is_timed;
        *shape_hint(stats, call, at->address) =
            is_timed && !self.page->clock.uses_counter ? 0 : shape->name.place;
    }
    shape->tally.calls++;
    shape->tally.bytes += now->bytes;
    now->caller = at->address;
    now->stack = at->stack;
    now->shape_name = shape->name.all;
    if (is_timed && self.page->clock.began) /* which leaves MPI_Init out */
        now->started = start_clock();
}

struct shape *visit_set_bytes(struct thread_stats *stats, uint64_t bytes)
{
    struct thread_state *now = &stats->now;
    struct shape *shape = SHAPE_AT(stats, now->shape);
    if (bytes == now->bytes || !stats->is_in_page)
        return shape;
    struct shape_key key = key_of(shape);
    key.size_bit = size_bit_of(bytes);
    shape->tally.calls--;
    shape->tally.bytes -= now->bytes;
    shape = shape_find(stats, &key);
    shape->tally.calls++;
    shape->tally.bytes += bytes;
    now->bytes = bytes;
    now->shape_name = shape->name.all;
    return shape;
}

void visit_leave(const struct visit *visit)
{
    visit_stop_clock(visit->stats);
    if (UNLIKELY(visit->is_nested))
        resume(visit);
    else
        visit->stats->now.call = CALL_NONE;
}

/* These calls are few, so all are timed. */
__attribute__((noinline)) struct visit visit_begin(enum call_id call, struct communicator *comm)
{
    struct visit visit = {.stats = thread_stats_mine()};
    struct frame_at at = CALLERS_FRAME();
    visit.stats->waits.asked = 0;
    visit_enter(&visit, call, &at, comm, BYTES_UNKNOWN);
    return visit;
}

void visit_end(struct visit visit)
{
    visit_leave(&visit);
}
