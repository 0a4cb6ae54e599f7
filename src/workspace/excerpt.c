#include "workspace/excerpt.h"

#include "base/text.h"

#include <string.h>

enum {
    MAX_LINE = 2000,
    MARGIN = 256 << 10,     /* of text kept before the wanted line, and after it */
    MAX_READ_ON = 32 << 20, /* past the start of the wanted line, since lines may be endless */
    SNIFFED = 8000,         /* as git does */
};

typedef struct {
    gint64 wanted;
    GString *text;
    gint64 first, line; /* the numbers of its first line, and of the one being read */
    gsize line_start;   /* in `text` */
    gsize kept_on, read_on;
    gboolean begun, cut, binary, more;
} Excerpt;

static void
add_to_line(Excerpt *excerpt, const char *bytes, gsize length)
{
    gsize room = excerpt->cut ? 0 : MAX_LINE - (excerpt->text->len - excerpt->line_start);
    g_string_append_len(excerpt->text, bytes, MIN(length, room));
    excerpt->cut |= length > room;
}

static void
drop_early_lines(Excerpt *excerpt)
{
    GString *text = excerpt->text;
    const char *at = text->str, *end = at + text->len;
    for (; end - at > MARGIN; excerpt->first++)
        at = (const char *)memchr(at, '\n', end - at) + 1;
    g_string_erase(text, 0, at - text->str);
}

static void
end_line(Excerpt *excerpt)
{
    GString *text = excerpt->text;
    if (excerpt->cut) {
        const char *last =
            g_utf8_find_prev_char(text->str + excerpt->line_start, text->str + text->len);
        g_string_truncate(text, last != NULL ? (gsize)(last - text->str) : text->len);
        g_string_append(text, "…");
    } else if (text->len > excerpt->line_start && text->str[text->len - 1] == '\r') {
        g_string_truncate(text, text->len - 1);
    }
    g_string_append_c(text, '\n');
    if (excerpt->line++ >= excerpt->wanted)
        excerpt->kept_on += text->len - excerpt->line_start;
    else if (text->len > 2 * (gsize)MARGIN)
        drop_early_lines(excerpt);
    excerpt->line_start = text->len;
    excerpt->cut = FALSE;
}

static gboolean
on_bytes(int channel G_GNUC_UNUSED, const char *bytes, gsize length, gpointer data)
{
    Excerpt *excerpt = data;
    const char *end = bytes + length;
    if (!excerpt->begun) {
        excerpt->begun = TRUE;
        excerpt->binary = memchr(bytes, '\0', MIN(length, SNIFFED)) != NULL;
        bytes += kerf_text_bom_length(bytes, length);
    }
    while (bytes < end && !excerpt->binary && !excerpt->more) {
        const char *newline = memchr(bytes, '\n', end - bytes);
        gsize taken = (newline != NULL ? newline : end) - bytes;
        add_to_line(excerpt, bytes, taken);
        excerpt->read_on += excerpt->line >= excerpt->wanted ? taken : 0;
        excerpt->more =
            excerpt->kept_on > MARGIN || (excerpt->cut && excerpt->read_on > MAX_READ_ON);
        if (newline != NULL)
            end_line(excerpt);
        bytes += taken + (newline != NULL);
    }
    return !excerpt->binary && !excerpt->more;
}

cJSON *
kerf_excerpt_read(KerfWorkspace *workspace, const char *path, gint64 line,
                  GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Excerpt excerpt = { line, text, .first = 1, .line = 1 };
    if (!workspace->ops->read(workspace, path, 0, on_bytes, &excerpt, cancellable, error))
        return NULL;
    if (excerpt.binary)
        return kerf_json_object("binary", kerf_json_bool(TRUE), NULL);
    /* An unfinished line counts if it is the last, or if all that can be shown of it is here. */
    if (text->len > excerpt.line_start && (!excerpt.more || excerpt.cut))
        end_line(&excerpt);
    g_autofree char *valid = kerf_text_from_bytes(text->str, excerpt.line_start);
    return kerf_json_object("first", kerf_json_int(excerpt.first), "text", kerf_json_string(valid),
                            "more", kerf_json_bool(excerpt.more), NULL);
}
