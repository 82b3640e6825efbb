/* How ROMIO reads a file of hints (adio/common/system_hints.c and ad_hints.c). It passes over any
 * line, name or value that it does not understand. */
#include "settings/hints.h"

#include <stdio.h>

#include "util/base.h"
#include "util/text.h"
#include "vars/variable.h"

#define BLANKS " \t"
#define SWITCH "enable,disable,automatic,ENABLE,DISABLE,AUTOMATIC"
#define TRUTH "true,false,TRUE,FALSE"
#define NUMBER ""

const char hints_variable[] = "ROMIO_HINTS";

static const struct hint {
    const char *name, *values; /* NULL for any */
} hints[] = {
    {"cb_buffer_size", NUMBER},
    {"cb_config_list", NULL},
    {"cb_nodes", NUMBER},
    {"direct_read", TRUTH},
    {"direct_write", TRUTH},
    {"ind_rd_buffer_size", NUMBER},
    {"ind_wr_buffer_size", NUMBER},
    {"romio_cb_alltoall", SWITCH},
    {"romio_cb_ds_threshold", NUMBER},
    {"romio_cb_fr_alignment", NUMBER},
    {"romio_cb_fr_types", NULL},
    {"romio_cb_pfr", SWITCH},
    {"romio_cb_read", SWITCH},
    {"romio_cb_write", SWITCH},
    {"romio_ds_read", SWITCH},
    {"romio_ds_write", SWITCH},
    {"romio_filesystem_type", NULL},
    {"romio_lustre_co_ratio", NUMBER},
    {"romio_lustre_coll_threshold", NUMBER},
    {"romio_lustre_ds_in_coll", SWITCH},
    {"romio_lustre_start_iodevice", NUMBER},
    {"romio_min_fdomain_size", NUMBER},
    {"romio_no_indep_rw", TRUTH},
    {"striping_factor", NULL},
    {"striping_unit", NUMBER},
};

/* With `slip`, one whose name is that close. */
static const struct hint *hint_named(const char *name, size_t slip)
{
    for (const struct hint *hint = hints; hint < hints + COUNT_OF(hints); hint++) {
        if (slip ? text_distance_within(name, hint->name, slip) <= slip : same(name, hint->name))
            return hint;
    }
    return NULL;
}

bool hints_are_in(const char *text)
{
    char name[64];
    while (*(text += strspn(text, BLANKS "\n")) == '#')
        text += strcspn(text, "\n");
    text_part_or_empty(name, sizeof name, text, strcspn(text, BLANKS "=\n"));
    return hint_named(name, TEXT_SLIP) || starts_with(name, "romio_");
}

static void check_value(struct check *check, size_t line, const struct hint *hint,
                        const char *value)
{
    if (same(hint->values, NUMBER) && value[strspn(value, "0123456789")])
        check_add(check, line, "value", "%s takes a plain number, and ROMIO reads '%.100s' as %lld",
                  hint->name, value, strtoll(value, NULL, 10));
    else if (hint->values && *hint->values && !text_in_list(hint->values, value))
        check_add(check, line, "value", "ROMIO ignores '%.100s' for %s: it takes %.*s", value,
                  hint->name, (int)strlen(hint->values) / 2, hint->values);
}

/* `seen` lists the hints of the lines before. */
static void check_line(struct check *check, size_t line, char *text, struct buffer *seen)
{
    char *rest, *name = strtok_r(text, BLANKS, &rest);
    if (!name || *name == '#')
        return;
    char *value = strtok_r(NULL, BLANKS, &rest);
    const struct hint *hint = hint_named(name, 0), *near = hint_named(name, TEXT_SLIP);
    check_turn_to(check, line, name);
    if (!value || strtok_r(NULL, BLANKS, &rest))
        check_add(check, line, "syntax",
                  "ROMIO skips a line that is not just a name, a blank and a value");
    else if (hint && text_in_list(seen->data, name))
        check_add(check, line, "shadowed", "%s is also set on an earlier line, and that one wins",
                  name);
    else if (hint)
        check_value(check, line, hint, value);
    else if (near)
        check_add(check, line, "name", "ROMIO has no hint named '%.100s'; did you mean %s?", name,
                  near->name);
    else
        check_add(check, line, CHECK_UNCHECKED,
                  "%.100s is not checked: it may be a hint of one file system's driver", name);
    if (hint && value && !text_in_list(seen->data, name))
        buffer_item(seen, ",", name);
    check_turn_to(check, 0, NULL);
}

void hints_check(struct check *check, const struct buffer *bytes)
{
    const char *text = buffer_text(bytes);
    struct buffer seen = {0};
    size_t number = 1;
    bool is_wide = strlen(text) != bytes->size;
    if (is_wide || strchr(text, '\r') || starts_with(text, "\ufeff"))
        check_add(check, 0, "encoding",
                  "ROMIO takes carriage returns and a byte-order mark for parts of words; save the "
                  "file as plain UTF-8 with Unix line ends");
    if (variable_find(check->library, "io_ompio_priority"))
        check_add(check, 0, CHECK_UNCHECKED,
                  "%s reads hints only if the variable io names a romio component",
                  check->plugin->library);
    text += starts_with(text, "\ufeff") ? strlen("\ufeff") : 0;
    for (; !is_wide && *text; text = check_next_line(text)) {
        char line[1024];
        snprintf(line, sizeof line, "%.*s", (int)LESSER(strcspn(text, "\r\n"), sizeof line), text);
        check_line(check, number++, line, &seen);
    }
    buffer_free(&seen);
}
