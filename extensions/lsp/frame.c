#include "frame.h"

#include <string.h>

#define LENGTH_HEADER "content-length:"

enum { LONGEST_LINE = 64 << 10, MOST_PASSED = 8 << 20 };

static gboolean
take_line(LspFramer *framer, const char *line, gsize length)
{
    if (g_ascii_strncasecmp(line, LENGTH_HEADER, strlen(LENGTH_HEADER)) == 0)
        framer->length = g_ascii_strtoull(line + strlen(LENGTH_HEADER), NULL, 10);
    else
        framer->in_body = framer->length > 0 && line[strspn(line, "\r")] == '\n';
    framer->passed += length;
    return framer->length <= (gsize)LSP_LARGEST_MESSAGE_MB << 20 && framer->passed <= MOST_PASSED;
}

gboolean
lsp_framer_feed(LspFramer *framer, const char *bytes, gsize length)
{
    GString *pending = framer->pending;
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = framer->in_body ? NULL : memchr(bytes, '\n', end - bytes);
        gsize wanted = framer->in_body   ? framer->length - pending->len
                       : newline != NULL ? (gsize)(newline + 1 - bytes)
                                         : G_MAXSIZE;
        gsize taken = MIN(wanted, (gsize)(end - bytes));
        g_string_append_len(pending, bytes, (gssize)taken);
        bytes += taken;
        if (taken < wanted)
            return framer->in_body || pending->len <= LONGEST_LINE;
        if (framer->in_body) {
            framer->take(pending->str, pending->len, framer->data);
            framer->in_body = FALSE;
            framer->length = framer->passed = 0;
        } else if (!take_line(framer, pending->str, pending->len)) {
            return FALSE;
        }
        g_string_truncate(pending, 0);
    }
    return TRUE;
}
