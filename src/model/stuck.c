#include "model/stuck.h"

#include "util/base.h"

#define SAVE_AFTER 30.0

static double limit_from(const char *name, const char *typed, double usual, struct report *notes)
{
    char *end;
    if (!typed || !*typed)
        return usual;
    double seconds = strtod(typed, &end);
    if (!*end && seconds >= 0 && seconds <= LONGEST_STUCK_LIMIT)
        return seconds > 0 ? GREATER(seconds, LONG_WAIT) : 0;
    if (notes)
        report_note(notes, "stuck", "%s was ignored: '%.40s' is not a number of seconds", name,
                    typed);
    return usual;
}

struct stuck_limits stuck_limits(struct report *notes)
{
    return (struct stuck_limits){
        limit_from("MPIT_STUCK_AFTER", getenv("MPIT_STUCK_AFTER"), SAVE_AFTER, notes),
        limit_from("MPIT_END_STUCK", getenv("MPIT_END_STUCK"), 0, notes)};
}
