#include "tune/show.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/base.h"

bool show_progress(const char *text)
{
    struct winsize window = {0};
    struct buffer line = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) < 0 || same(getenv("TERM"), "dumb"))
        return false;
    text_printable(&line, text);
    /* It must not wrap, even with a ^C after it. */
    fprintf(stderr, "\r\033[K%.*s", window.ws_col > 3 ? window.ws_col - 3 : 77, buffer_text(&line));
    buffer_free(&line);
    return true;
}

static double saved(double log_ratio)
{
    return -expm1(log_ratio);
}

struct phrase show_gain(struct estimate estimate)
{
    struct phrase made = {"-"};
    int digits = fabs(saved(estimate.value)) < 0.1;
    if (estimate.pairs && isfinite(estimate.high))
        snprintf(made.s, sizeof made.s, "%.*f%% (%.*f to %.*f)", digits,
                 100 * saved(estimate.value), digits, 100 * saved(estimate.high), digits,
                 100 * saved(estimate.low));
    return made;
}

json_t *show_gain_json(struct estimate estimate)
{
    if (!estimate.pairs || !isfinite(estimate.high))
        return json_null();
    return json_pack("{sf sf sf sI}", "value", saved(estimate.value), "low", saved(estimate.high),
                     "high", saved(estimate.low), "rounds", (json_int_t)estimate.pairs);
}

const char *show_verdict(enum race_verdict verdict)
{
    static const char *const words[] = {
        [RACE_UNFINISHED] = "unfinished",       [RACE_UNSUITED] = "no-candidate",
        [RACE_NO_DIFFERENCE] = "no-difference", [RACE_SLOWER] = "slower",
        [RACE_NO_PROGRESS] = "no-progress",     [RACE_FASTER] = "faster",
    };
    return words[verdict];
}
