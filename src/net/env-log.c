#include "net/env-log.h"

#include "launch/recorded.h"
#include "util/base.h"

struct env_entry *env_log_find(struct env_log *log, const char *name)
{
    size_t length = strcspn(name, "=");
    for (struct env_entry *entry = log->entries; entry < log->entries + env_log_count(log);
         entry++) {
        if (entry->length == length && !(entry->marks & ENV_REMOVED) &&
            memcmp(log->text + entry->name, name, length) == 0)
            return entry;
    }
    return NULL;
}

struct env_entry *env_log_add(struct env_log *log, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    /* Of two with one name, getenv gives the first. */
    if (!assignment[length] || !recorded_unless_secret(assignment) || env_log_find(log, assignment))
        return NULL;
    size_t size = strlen(assignment) + 1;
    if (length >= ENV_NAME_ROOM || size - length - 2 > ENV_LONGEST_VALUE ||
        log->count >= ENV_ENTRIES || log->text_size + size > sizeof log->text) {
        log->has_too_much = true;
        return NULL;
    }
    if (recorded_is_secret(assignment, assignment + length + 1)) {
        log->has_secrets = true;
        return NULL;
    }
    struct env_entry *entry = &log->entries[log->count];
    memcpy(log->text + log->text_size, assignment, size);
    log->text[log->text_size + length] = '\0';
    entry->name = (uint16_t)log->text_size;
    entry->value = (uint16_t)(log->text_size + length + 1);
    entry->length = (uint8_t)length;
    /* One letter, as in I_MPI_, is no prefix. */
    entry->prefix_length =
        (uint8_t)(length < 2 ? length : LESSER(strcspn(assignment + 2, "_") + 3, length));
    log->text_size += (uint32_t)size;
    log->count++;
    return entry;
}

void env_log_copy(struct env_log *to, const struct env_log *from)
{
    memcpy(to->text, from->text, LESSER(from->text_size, sizeof from->text));
    memcpy(to, from, offsetof(struct env_log, entries) + env_log_count(from) * sizeof *to->entries);
}
