#include "model/comms.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/base.h"
#include "util/buffer.h"

enum { MOST_LISTED = 12 };

struct phrase comm_id_text(uint64_t id)
{
    struct phrase text;
    if (id == COMM_ID_WORLD || id == COMM_ID_SELF)
        text_copy_or_empty(text.s, sizeof text.s, id == COMM_ID_WORLD ? "world" : "self");
    else
        snprintf(text.s, sizeof text.s, "%010" PRIx64, id >> 24);
    return text;
}

const struct comm *comm_with_id(const struct report *job, const char *id)
{
    FOR_EACH (comm, job->comms) {
        if (id && same(comm->id, id))
            return comm;
    }
    return NULL;
}

static bool is_predefined(const char *id)
{
    return same(id, "world") || same(id, "self");
}

const char *comm_label(const struct report *job, const char *id)
{
    const struct comm *comm = is_predefined(id) ? NULL : comm_with_id(job, id);
    return comm && comm->name ? comm->name : text_or(id, "job-wide");
}

/* 2 for a full id or name, 1 for the start of an id. One in use beats any that is freed. */
static int likeness(const struct comm *comm, const char *typed)
{
    if (same(typed, "MPI_COMM_WORLD"))
        typed = "world";
    int match = 0;
    if (same(comm->id, typed) || same(comm->name, typed))
        match = 2;
    else if (comm->id && strlen(typed) >= 3 && !is_predefined(comm->id) &&
             starts_with(comm->id, typed))
        match = 1;
    return match && !comm->freed ? match + 2 : match;
}

static void list(struct buffer *out, const struct report *job, const char *typed, int least)
{
    size_t count = 0;
    FOR_EACH (comm, job->comms) {
        if ((least ? likeness(comm, typed) < least : comm->freed || !comm->members) ||
            count++ >= MOST_LISTED)
            continue;
        buffer_item(out, ", ", text_or(comm->id, "?"));
        if (comm->name)
            buffer_printf(out, " '%.40s'", comm->name);
        buffer_printf(out, " (ranks %.24s)", text_or(comm->members, "?"));
    }
    if (count > MOST_LISTED)
        buffer_printf(out, " and %zu more, which mpit-top --json lists", count - MOST_LISTED);
}

const struct comm *comm_resolve(const struct report *job, const char *typed, struct mpit_error *err)
{
    const struct comm *found = NULL;
    int best = 0, equals = 0;
    FOR_EACH (comm, job->comms) {
        int match = likeness(comm, typed);
        if (match > best) {
            found = comm;
            best = match;
            equals = 0;
        }
        equals += match && match == best;
    }
    if (equals == 1)
        return found;
    struct buffer names = {0};
    list(&names, job, typed, best);
    error_set(err,
              best ? "'%.100s' could mean several communicators; give one's id: %s"
                   : "the job has no communicator '%.100s'; it has %s",
              typed, buffer_text(&names));
    buffer_free(&names);
    return NULL;
}
