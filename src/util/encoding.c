#include "util/encoding.h"

#include "util/base.h"

static void add_code(struct buffer *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_add(out, &(unsigned char){(unsigned char)(leads[more] | code >> 6 * more)}, 1);
    while (more--)
        buffer_add(out, &(unsigned char){(unsigned char)(0x80 | (code >> 6 * more & 0x3f))}, 1);
}

static void from_utf16(struct buffer *out, const unsigned char *bytes, size_t size, bool big_endian)
{
    uint32_t high = 0;
    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + !big_endian] << 8 | bytes[at + big_endian];
        if (unit >> 10 == 0x37 && high)
            add_code(out, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
        else if (unit >> 10 != 0x36)
            add_code(out, unit);
        high = unit >> 10 == 0x36 ? unit : 0;
    }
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
    const unsigned char *bytes = (const unsigned char *)data;
    bool big = size >= 2 && (!bytes[0] || (bytes[0] == 0xfe && bytes[1] == 0xff));
    bool little = size >= 2 && (!bytes[1] || (bytes[0] == 0xff && bytes[1] == 0xfe));
    struct buffer utf8 = {0};
    if (big || little)
        from_utf16(&utf8, bytes, size, big);
    else
        buffer_add(&utf8, data, size);
    bool is_text = strlen(buffer_text(&utf8)) == utf8.size;
    if (is_text)
        add_plain(out, buffer_text(&utf8));
    out->failed |= utf8.failed;
    buffer_free(&utf8);
    return is_text;
}
