#include "summary.h"

#include "../console.h"
#include "base/text.h"
#include "results.h"

enum { COLUMNS = 8, MESSAGE_LENGTH = 300 };

static const char *const sums[] = { "files",         "added", "removed", "input_tokens",
                                    "output_tokens", "cost",  "seconds", "denied" };

static double
amount(const cJSON *result, const char *name)
{
    return kerf_json_get_double(result, name, 0);
}

/* What the user should know beyond the figures, or NULL. */
static char *
remark_on(const cJSON *result)
{
    const char *message = kerf_json_get_string(result, "message", NULL);
    if (message != NULL)
        return kerf_text_headline(message, MESSAGE_LENGTH);
    g_autofree char *calls = kerf_text_count((gint64)amount(result, "denied"), "call", "calls");
    return amount(result, "denied") > 0
               ? g_strdup_printf("%s needed a yes, which nobody could give.", calls)
               : NULL;
}

void
kerf_summary_note(const cJSON *result, guint done, guint all)
{
    g_autofree char *remark = remark_on(result);
    kerf_console_note(
        "[%u/%u done] %s: %s (%s)%s%s", done, all, kerf_json_get_string(result, "name", ""),
        kerf_json_get_string(result, "state", ""), kerf_json_get_string(result, "host", ""),
        remark != NULL ? ". " : "", remark != NULL ? remark : "");
}

static void
add_row(GPtrArray *cells, const cJSON *result, const char *name, const char *state)
{
    gboolean ran = kerf_json_get(result, "seconds") != NULL;
    gboolean patched = kerf_json_get(result, "files") != NULL;
    gint64 seconds = (gint64)(amount(result, "seconds") + 0.5);
    char *const row[COLUMNS] = {
        g_strdup(name),
        g_strdup(state),
        patched ? g_strdup_printf("%.0f", amount(result, "files")) : NULL,
        patched ? g_strdup_printf("+%.0f -%.0f", amount(result, "added"), amount(result, "removed"))
                : NULL,
        ran ? g_strdup_printf("%.0f",
                              amount(result, "input_tokens") + amount(result, "output_tokens"))
            : NULL,
        kerf_json_get(result, "cost") ? g_strdup_printf("$%.2f", amount(result, "cost")) : NULL,
        ran ? g_strdup_printf("%d:%02d", (int)(seconds / 60), (int)(seconds % 60)) : NULL,
        g_strdup(kerf_json_get_string(result, "host", "")),
    };
    for (int column = 0; column < COLUMNS; column++)
        g_ptr_array_add(cells, row[column] != NULL ? row[column] : g_strdup("-"));
}

/* Names and hosts are ASCII, so a byte is a cell. Figures stand to the right. */
static void
lay_out(GString *text, const GPtrArray *cells)
{
    int widths[COLUMNS] = { 0 };
    for (guint i = 0; i < cells->len; i++)
        widths[i % COLUMNS] = MAX(widths[i % COLUMNS], (int)strlen(cells->pdata[i]));
    for (guint i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        guint column = i % COLUMNS;
        if (column == COLUMNS - 1)
            g_string_append_printf(text, "%s%s\n", *cell != '\0' ? "  " : "", cell);
        else
            g_string_append_printf(text, "%s%*s", column > 0 ? "  " : "",
                                   column < 2 ? -widths[column] : widths[column], cell);
    }
}

static char *
make_table(const cJSON *results, const cJSON *total)
{
    static const char *const headings[COLUMNS] = { "task",   "state", "files", "lines",
                                                   "tokens", "cost",  "time",  "host" };
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) remarks = g_string_new(NULL);
    for (int column = 0; column < COLUMNS; column++)
        g_ptr_array_add(cells, g_strdup(headings[column]));
    KERF_JSON_FOREACH(result, results) {
        const char *name = kerf_json_get_string(result, "name", "");
        add_row(cells, result, name, kerf_json_get_string(result, "state", ""));
        g_autofree char *remark = remark_on(result);
        if (remark != NULL)
            g_string_append_printf(remarks, "%s%s: %s\n", remarks->len ? "" : "\n", name, remark);
    }
    g_autofree char *share =
        g_strdup_printf("%.0f/%.0f", amount(total, "done"), amount(total, "tasks"));
    add_row(cells, total, "total", share);
    g_autoptr(GString) text = g_string_new(NULL);
    lay_out(text, cells);
    return kerf_text_visible(g_string_append(text, remarks->str)->str, "\n");
}

static gboolean
save(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

guint
kerf_summary_give(const char *folder, const cJSON *tasks, gboolean as_json, GError **error)
{
    cJSON *results = cJSON_CreateArray(), *total = cJSON_CreateObject();
    g_autoptr(cJSON) summary =
        kerf_json_object("format", kerf_json_int(1), "tasks", results, "total", total, NULL);
    guint all = 0, done = 0;
    KERF_JSON_FOREACH(task, tasks) {
        cJSON *result = kerf_results_get(folder, task);
        cJSON_AddItemToArray(results, result);
        all++;
        done += g_str_equal(kerf_json_get_string(result, "state", ""), "done");
        for (gsize i = 0; i < G_N_ELEMENTS(sums); i++) {
            if (kerf_json_get(result, sums[i]) != NULL)
                kerf_json_set(total, sums[i],
                              cJSON_CreateNumber(amount(total, sums[i]) + amount(result, sums[i])));
        }
    }
    kerf_json_set(total, "tasks", kerf_json_int(all));
    kerf_json_set(total, "done", kerf_json_int(done));

    g_autofree char *table = make_table(results, total), *printed = kerf_json_print(summary);
    g_autofree char *line = g_strconcat(printed, "\n", NULL);
    if (save(folder, "summary.txt", table, error))
        save(folder, "summary.json", line, error);
    if (as_json)
        kerf_console_json(summary);
    else
        kerf_console_say("%s", table);
    return all - done;
}
