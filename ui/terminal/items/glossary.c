#include "terminal/items/glossary.h"

enum { MARGINS = 5, NARROWEST_COLUMN = 16, STACKED_INDENT = 4 };

typedef struct {
    KerfItem item;
    char *heading;
    GPtrArray *texts; /* terms and meanings in turn */
    int column;       /* where the meanings start */
} Glossary;

static void
layout(KerfItem *item)
{
    const Glossary *glossary = (Glossary *)item;
    int indent = glossary->column > item->width / 2 ? STACKED_INDENT : glossary->column;
    kerf_lines_add(item->lines, KERF_STYLE_HEADING, glossary->heading);
    for (guint i = 0; i < glossary->texts->len; i += 2) {
        g_autoptr(KerfLine) term = kerf_line_new();
        kerf_line_printf(term, KERF_STYLE_ACCENT, "  %s", (char *)glossary->texts->pdata[i]);
        if (term->width >= indent) {
            g_ptr_array_add(item->lines, term);
            term = kerf_line_new();
        }
        kerf_line_pad(term, indent);
        kerf_lines_wrap_text(item->lines, KERF_STYLE_TEXT, glossary->texts->pdata[i + 1],
                             (KerfFlow){ .width = item->width, .first = term });
    }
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
    glossary->column = NARROWEST_COLUMN;
    glossary->texts = g_ptr_array_new_with_free_func(g_free);
    return &glossary->item;
}

void
kerf_glossary_add(KerfItem *item, const char *term, const char *meaning)
{
    Glossary *glossary = (Glossary *)item;
    g_ptr_array_add(glossary->texts, g_strdup(term));
    g_ptr_array_add(glossary->texts, g_strdup(meaning));
    glossary->column = MAX(glossary->column, kerf_cells_count(term, strlen(term)) + MARGINS);
    kerf_item_changed(item);
}
