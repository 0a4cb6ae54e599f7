#include "terminal/spending.h"

#include "base/text.h"

enum { NAME_LENGTH = 60, MOST_ROWS = 64 };

static void
free_row(gpointer row)
{
    g_free(((KerfSpent *)row)->name);
    g_free(row);
}

void
kerf_spending_clear(KerfSpending *spending)
{
    for (KerfGrouping by = 0; by < KERF_N_GROUPINGS; by++)
        g_clear_pointer(&spending->rows[by], g_ptr_array_unref);
}

static KerfSpent *
add_row(KerfSpending *spending, KerfGrouping by, const char *name)
{
    if (spending->rows[by] == NULL)
        spending->rows[by] = g_ptr_array_new_with_free_func(free_row);
    if (spending->rows[by]->len == MOST_ROWS)
        g_ptr_array_remove_index(spending->rows[by], 0);
    KerfSpent *row = g_new0(KerfSpent, 1);
    row->name = kerf_text_headline(name, NAME_LENGTH);
    g_ptr_array_add(spending->rows[by], row);
    return row;
}

void
kerf_spending_begin_turn(KerfSpending *spending, const char *prompt)
{
    add_row(spending, KERF_BY_TURN, prompt);
}

static KerfSpent *
row_named(KerfSpending *spending, KerfGrouping by, const char *whole)
{
    g_autofree char *name = kerf_text_headline(whole, NAME_LENGTH);
    const GPtrArray *rows = spending->rows[by];
    for (guint back = 1; rows != NULL && back <= rows->len; back++) {
        KerfSpent *row = rows->pdata[rows->len - back];
        if (g_str_equal(row->name, name))
            return row;
    }
    return add_row(spending, by, whole);
}

static gint64
count_of(const cJSON *usage, const char *key)
{
    return CLAMP(kerf_json_get_int(usage, key, 0), 0, G_MAXINT32);
}

static void
add_to(KerfSpent *row, const KerfSpent *call)
{
    row->input += call->input;
    row->output += call->output;
    row->cache_read += call->cache_read;
    row->ms += call->ms;
    row->dollars += call->dollars;
    row->unpriced |= call->unpriced;
}

void
kerf_spending_add(KerfSpending *spending, const cJSON *event, const cJSON *prices)
{
    const cJSON *usage = kerf_json_get(event, "usage");
    if (usage == NULL)
        return;
    KerfSpent call = { NULL,
                       count_of(usage, "input"),
                       count_of(usage, "output"),
                       count_of(usage, "cache_read"),
                       count_of(usage, "ms"),
                       MAX(kerf_json_get_double(usage, "cost", 0), 0),
                       kerf_json_get(usage, "cost") == NULL };
    if (call.unpriced && prices != NULL && kerf_json_get(usage, "model") == NULL) {
        call.dollars = ((double)MAX(call.input - call.cache_read, 0) *
                            kerf_json_get_double(prices, "input", 0) +
                        (double)call.cache_read * kerf_json_get_double(prices, "cache_read", 0) +
                        (double)call.output * kerf_json_get_double(prices, "output", 0)) /
                       1e6;
        call.unpriced = FALSE;
    }
    const GPtrArray *turns = spending->rows[KERF_BY_TURN];
    const char *subagent = kerf_json_get_string(event, "subagent", NULL);
    add_to(&spending->all, &call);
    if (turns != NULL)
        add_to(turns->pdata[turns->len - 1], &call);
    add_to(row_named(spending, KERF_BY_MODEL, kerf_json_get_string(usage, "model", "not recorded")),
           &call);
    if (subagent != NULL)
        add_to(row_named(spending, KERF_BY_SUBAGENT, subagent), &call);
}
