#include "terminal/items/glossary.h"

/* The columns depend on the width alone, so that glossaries line up with each other. */
enum { TERM_WIDTH = 25, WIDE_TERM_WIDTH = 40, NOTE_WIDTH = 19, GAP = 2, STACKED_INDENT = 4 };
enum { NARROWEST_WITH_COLUMNS = 64, WIDE = 120 };
enum { TERM, MEANING, NOTE, FIELDS };

typedef struct {
    KerfItem item;
    char *heading;
    GPtrArray *texts; /* the FIELDS of each entry in turn */
} Glossary;

/* Pads the row to `column`, or ends it and pads a new one if it is too long for that. */
static KerfLine *
move_to(KerfItem *item, KerfLine *row, int column)
{
    if (row->width + GAP > column) {
        kerf_lines_wrap(item->lines, row, (KerfFlow){ .width = item->width });
        kerf_line_free(row);
        row = kerf_line_new();
    }
    kerf_line_pad(row, column);
    return row;
}

static void
layout_entry(KerfItem *item, char **entry)
{
    gboolean stacked = item->width < NARROWEST_WITH_COLUMNS;
    int column = stacked ? STACKED_INDENT : item->width < WIDE ? TERM_WIDTH : WIDE_TERM_WIDTH;
    g_autoptr(KerfLine) row = kerf_line_new();
    kerf_line_printf(row, KERF_STYLE_ACCENT, "  %s", entry[TERM]);
    if (entry[NOTE] != NULL) {
        row = move_to(item, row, column);
        kerf_line_add(row, KERF_STYLE_DETAIL, entry[NOTE]);
        column += stacked ? 0 : NOTE_WIDTH;
    }
    row = move_to(item, row, column);
    kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, entry[MEANING],
                         (KerfFlow){ .width = item->width, .first = row });
}

static void
layout(KerfItem *item)
{
    const Glossary *glossary = (Glossary *)item;
    kerf_lines_add(item->lines, KERF_STYLE_HEADING, glossary->heading);
    for (guint i = 0; i < glossary->texts->len; i += FIELDS)
        layout_entry(item, (char **)glossary->texts->pdata + i);
}

static void
clear(KerfItem *item)
{
    Glossary *glossary = (Glossary *)item;
    g_free(glossary->heading);
    g_ptr_array_unref(glossary->texts);
}

KerfItem *
kerf_glossary_new(const char *heading)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear };
    Glossary *glossary = kerf_item_new(&ops, sizeof(Glossary));
    glossary->heading = g_strdup(heading);
    glossary->texts = g_ptr_array_new_with_free_func(g_free);
    return &glossary->item;
}

void
kerf_glossary_add_noted(KerfItem *item, const char *term, const char *meaning, const char *note)
{
    Glossary *glossary = (Glossary *)item;
    g_ptr_array_add(glossary->texts, g_strdup(term));
    g_ptr_array_add(glossary->texts, g_strdup(meaning));
    g_ptr_array_add(glossary->texts, g_strdup(note));
    kerf_item_changed(item);
}

void
kerf_glossary_add(KerfItem *item, const char *term, const char *meaning)
{
    kerf_glossary_add_noted(item, term, meaning, NULL);
}
