/* Any bytes as another host's answer, or as its rows, which are then merged with themselves. */
#include "daemon/merge.h"
#include "daemon/question.h"
#include "model/pack.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct report rows = {0};
    struct answer answer = {.rows = &rows};
    struct reply reply;
    bool is_reply = reply_open(&reply, &(struct buffer){(char *)data, size, 0, false});
    for (int host = 0; host < 2; host++) {
        if (is_reply)
            answer_add(&answer, &reply);
        else
            unpack_report(&rows, data, size, NULL);
    }
    merge_rows(&rows);
    merge_progress(&answer.progress_list);
    buffer_free(&answer.progress_list);
    report_free(&rows);
    return 0;
}
