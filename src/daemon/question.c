#include "daemon/question.h"

#include "model/pack.h"
#include "util/base.h"

static unsigned parts_in(size_t section, const struct question *question)
{
    if (question->kind == ASK_ROWS)
        return section < PART_BITS ? question->parts & 1U << section : 0;
    return section == OTHER_ROWS ? PART_ALL : 0;
}

void answer_pack(struct buffer *out, const struct answer *answer, const struct question *question)
{
    size_t sizes[SECTIONS] = {0};
    buffer_add(out, &answer->head, sizeof answer->head);
    for (size_t section = 0; section < SECTIONS; section++) {
        size_t before = out->size;
        if (section == PROGRESS_LIST)
            buffer_add(out, buffer_text(&answer->progress_list), answer->progress_list.size);
        else if (answer->rows && parts_in(section, question))
            pack_report(out, answer->rows, parts_in(section, question));
        sizes[section] = out->size - before;
    }
    buffer_add(out, sizes, sizeof sizes);
}

/* Small enough that no sum over a tree overflows. */
static bool are_counts(const void *numbers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(int64_t); i++) {
        if (((const uint64_t *)numbers)[i] >> 48)
            return false;
    }
    return true;
}

bool reply_open(struct reply *reply, const struct buffer *bytes)
{
    size_t sizes[SECTIONS], at = sizeof reply->head;
    if (bytes->size < at + sizeof sizes)
        return false;
    size_t end = bytes->size - sizeof sizes;
    memcpy(&reply->head, bytes->data, sizeof reply->head);
    memcpy(sizes, bytes->data + end, sizeof sizes);
    for (size_t section = 0; section < SECTIONS; at += sizes[section++]) {
        if (sizes[section] > end - at)
            return false;
        reply->sections[section] = (struct section){bytes->data + at, sizes[section]};
    }
    const struct answer_head *head = &reply->head;
    return at == end && sizes[PROGRESS_LIST] % sizeof(struct progress) == 0 &&
           are_counts(&head->rank_counts, sizeof head->rank_counts) &&
           are_counts(&head->poll, sizeof head->poll);
}

bool answer_add(struct answer *answer, const struct reply *reply)
{
    answer->head.has_gaps |= reply->head.has_gaps;
    attempt_status_add(&answer->head.attempt, &reply->head.attempt);
    poll_status_add(&answer->head.poll, &reply->head.poll);
    for (size_t i = 0; i < SECTIONS; i++) {
        const struct section *section = &reply->sections[i];
        if (section->size && i == PROGRESS_LIST)
            buffer_add(&answer->progress_list, section->data, section->size);
        else if (section->size && answer->rows &&
                 unpack_report(answer->rows, section->data, section->size, NULL) < 0)
            return false;
    }
    return true;
}
