/* It is apart from bound.c, so that mpit-doctor links it without SQLite. */
#include <ctype.h>
#include <math.h>

#include "model/value.h"
#include "store/bound.h"
#include "util/base.h"
#include "util/text.h"

static double bytes_in(const char *typed)
{
    static const struct variable size = {.name = "a size", .type = "unsigned long", .count = 1};
    char value[VALUE_ROOM];
    bool has_unit = !isdigit((unsigned char)typed[strlen(typed) - 1]); /* 500 is surely a slip */
    return has_unit && value_parse(&size, typed, value, NULL) == 0 ? strtod(value, NULL) : NAN;
}

static bool read_one(double *bound, const char *name, double (*parse)(const char *),
                     const char *example, struct mpit_error *err)
{
    const char *typed = text_or(getenv(name), "");
    double parsed = *typed ? parse(typed) : INFINITY;
    *bound = parsed > 0 ? parsed : INFINITY;
    if (!(parsed > 0))
        error_set(err, "%s is '%.100s', and not like %s, so it removes no log", name, typed,
                  example);
    return parsed > 0;
}

int bound_read(struct bound *bound, struct mpit_error *err)
{
    bool size = read_one(&bound->bytes, "MPIT_LOGS_MAX_SIZE", bytes_in, "500M or 2G", err);
    bool age = read_one(&bound->seconds, "MPIT_LOGS_MAX_AGE", text_read_age, "30d or 12w", err);
    return size && age ? 0 : -1;
}

bool bound_is_set(struct bound bound)
{
    return isfinite(bound.bytes) || isfinite(bound.seconds);
}
