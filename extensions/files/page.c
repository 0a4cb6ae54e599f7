#include "page.h"

enum { MAX_CHARACTERS = 50000 };

typedef struct {
    char *path, *text;
    gint64 line;
} Row;

static void
row_free(gpointer data)
{
    Row *row = data;
    g_free(row->path);
    g_free(row->text);
    g_free(row);
}

void
files_page_init(FilesPage *page, gint64 offset, gint64 limit, gint64 context)
{
    *page = (FilesPage){ .offset = offset, .limit = limit, .context = context };
    page->text = g_string_new(NULL);
}

void
files_page_clear(FilesPage *page)
{
    g_string_free(page->text, TRUE);
    g_queue_clear_full(&page->waiting, row_free);
    g_free(page->last_path);
}

static void
append_row(FilesPage *page, const char *path, gint64 line, const char *row)
{
    gsize start = page->text->len;
    gboolean adjoins = g_strcmp0(path, page->last_path) == 0 && line == page->last_line + 1;
    if (start > 0)
        g_string_append(page->text, page->context > 0 && !adjoins ? "\n--\n" : "\n");
    g_string_append(page->text, row);
    page->characters += g_utf8_strlen(page->text->str + start, -1);
    g_free(page->last_path);
    page->last_path = g_strdup(path);
    page->last_line = line;
}

/* Takes back what came after `length` if the page has overflowed. One match always stays. */
static gboolean
keep_if_room(FilesPage *page, gsize length)
{
    if (page->characters <= MAX_CHARACTERS || page->shown == 0)
        return TRUE;
    g_string_truncate(page->text, length);
    return FALSE;
}

gboolean
files_page_add_match(FilesPage *page, const char *path, gint64 line, const char *row)
{
    if (page->skipped < page->offset) {
        page->skipped++;
        return TRUE;
    }
    page->more = page->shown == page->limit;
    if (page->more)
        return FALSE;

    gsize length = page->text->len;
    for (Row *before; (before = g_queue_pop_head(&page->waiting)) != NULL; row_free(before)) {
        if (g_str_equal(before->path, path) && before->line >= line - page->context)
            append_row(page, path, before->line, before->text);
    }
    append_row(page, path, line, row);
    page->last_match = line;
    page->more = !keep_if_room(page, length);
    page->shown += !page->more;
    return !page->more;
}

void
files_page_add_context(FilesPage *page, const char *path, gint64 line, const char *row)
{
    if (g_strcmp0(path, page->last_path) == 0 && line <= page->last_match + page->context) {
        gsize length = page->text->len;
        append_row(page, path, line, row);
        keep_if_room(page, length);
        return;
    }
    Row *waiting = g_new(Row, 1);
    *waiting = (Row){ g_strdup(path), g_strdup(row), line };
    g_queue_push_tail(&page->waiting, waiting);
    if (page->waiting.length > page->context)
        row_free(g_queue_pop_head(&page->waiting));
}
