/* Any bytes as a message. What is accepted must come out the same when it is packed twice. */
#include <stdlib.h>

#include "model/pack.h"
#include "util/base.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct report first = {0}, second = {0};
    struct buffer once = {0}, twice = {0};
    if (unpack_report(&first, data, size, NULL) == 0) {
        pack_report(&once, &first, PART_ALL);
        if (unpack_report(&second, buffer_text(&once), once.size, NULL) < 0)
            abort();
        pack_report(&twice, &second, PART_ALL);
        if (once.size != twice.size ||
            memcmp(buffer_text(&once), buffer_text(&twice), once.size) != 0)
            abort();
    }
    report_free(&first);
    unpack_request(&(struct request){0}, &first, data, size);
    report_free(&first);
    report_free(&second);
    buffer_free(&once);
    buffer_free(&twice);
    return 0;
}
