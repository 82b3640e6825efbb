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
        if (section == STANDINGS)
            buffer_add(out, buffer_text(&answer->standings), answer->standings.size);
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

bool parcel_open(struct parcel *parcel, const struct buffer *bytes)
{
    size_t sizes[SECTIONS], at = sizeof parcel->head;
    if (bytes->size < at + sizeof sizes)
        return false;
    size_t end = bytes->size - sizeof sizes;
    memcpy(&parcel->head, bytes->data, sizeof parcel->head);
    memcpy(sizes, bytes->data + end, sizeof sizes);
    for (size_t section = 0; section < SECTIONS; at += sizes[section++]) {
        if (sizes[section] > end - at)
            return false;
        parcel->sections[section] = (struct section){bytes->data + at, sizes[section]};
    }
    const struct answer_head *head = &parcel->head;
    return at == end && sizes[STANDINGS] % sizeof(struct standing) == 0 &&
           are_counts(&head->census, sizeof head->census) &&
           are_counts(&head->poll, sizeof head->poll);
}

bool answer_add(struct answer *answer, const struct parcel *parcel)
{
    answer->head.has_gaps |= parcel->head.has_gaps;
    attempt_status_add(&answer->head.attempt, &parcel->head.attempt);
    poll_status_add(&answer->head.poll, &parcel->head.poll);
    for (size_t i = 0; i < SECTIONS; i++) {
        const struct section *section = &parcel->sections[i];
        if (section->size && i == STANDINGS)
            buffer_add(&answer->standings, section->data, section->size);
        else if (section->size && answer->rows &&
                 unpack_report(answer->rows, section->data, section->size, NULL) < 0)
            return false;
    }
    return true;
}
