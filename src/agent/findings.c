#include "agent/findings.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    char *path;
    gint64 line;
    GString *text;
} Finding;

static void
clear_finding(gpointer data)
{
    g_free(((Finding *)data)->path);
    g_string_free(((Finding *)data)->text, TRUE);
}

static int
compare_findings(gconstpointer a, gconstpointer b)
{
    const Finding *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order != 0 ? order : (first->line > second->line) - (first->line < second->line);
}

char *
kerf_findings_arrange(const char *report)
{
    g_autoptr(GRegex) place = g_regex_new(
        "^(?:[-*] +|\\d+[.)] +)?[`*]*([^\\s:`*]+):(\\d{1,9})(?:-\\d+)?[`*:]*[ —–-]+(.*)", 0, 0,
        NULL);
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(findings, clear_finding);
    g_autoptr(GString) remarks = g_string_new(NULL);
    GString *open = NULL; /* the finding that indented lines belong to */
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) parts = g_regex_split(place, *line, 0);
        if (g_strv_length(parts) > 3) {
            Finding finding = { g_strdup(parts[1]), g_ascii_strtoll(parts[2], NULL, 10),
                                open = g_string_new(parts[3]) };
            g_array_append_val(findings, finding);
        } else if (open != NULL && **line == ' ') {
            g_string_append_printf(open, "\n%s", *line);
        } else {
            open = NULL;
            g_string_append_printf(remarks, "%s\n", *line);
        }
    }
    if (findings->len == 0)
        return g_strdup(report);

    g_array_sort(findings, compare_findings);
    g_autofree char *count = kerf_text_count(findings->len, "finding", "findings");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "## %s\n", count);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (i == 0 || strcmp(finding[-1].path, finding->path) != 0)
            g_string_append_printf(text, "\n**`%s`**\n\n", finding->path);
        g_string_append_printf(text, "- `%s:%" G_GINT64_FORMAT "` %s\n", finding->path,
                               finding->line, finding->text->str);
    }
    g_string_append_printf(text, "\n%s", g_strstrip(remarks->str));
    return g_strchomp(g_string_free(text, FALSE));
}
