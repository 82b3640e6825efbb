#include "util/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "util/base.h"

bool encoding_convert(struct buffer *out, const char *to, const char *from, const void *data,
                      size_t size)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    char *rest = (char *)data, block[1024];
    for (bool more = true; more;) {
        char *end = block;
        size_t room = sizeof block;
        more = iconv(converter, &rest, &size, &end, &room) == (size_t)-1 && errno == E2BIG;
        buffer_add(out, block, sizeof block - room);
    }
    iconv_close(converter);
    return !size;
}

static void add_plain(struct buffer *out, const char *text)
{
    static const struct {
        const char *from, *to;
    } swaps[] = {
        {"\r\r\n", "\n"}, {"\r\n", "\n"},   {"\r", "\n"},     {"\x1a", ""},
        {"\ufeff", ""},   {"\u200b", ""},   {"\u00a0", " "},  {"\u2018", "'"},
        {"\u2019", "'"},  {"\u201c", "\""}, {"\u201d", "\""},
    };
    while (*text) {
        size_t plain = strcspn(text, "\r\x1a\xc2\xe2\xef"), i = 0;
        buffer_add(out, text, plain);
        text += plain;
        while (i < COUNT_OF(swaps) && !starts_with(text, swaps[i].from))
            i++;
        if (i < COUNT_OF(swaps)) {
            buffer_add(out, swaps[i].to, strlen(swaps[i].to));
            text += strlen(swaps[i].from);
        } else if (*text) {
            buffer_add(out, text++, 1);
        }
    }
}

bool encoding_to_lines(struct buffer *out, const char *data, size_t size)
{
    struct buffer utf8 = {0};
    bool is_text = true;
    if (size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2)))
        is_text = encoding_convert(&utf8, "UTF-8", "UTF-16", data, size);
    else
        buffer_add(&utf8, data, size);
    is_text &= strlen(buffer_text(&utf8)) == utf8.size;
    if (is_text)
        add_plain(out, buffer_text(&utf8));
    out->failed |= utf8.failed;
    buffer_free(&utf8);
    return is_text;
}
