#include "terminal/browser/problems.h"

#include "base/text.h"

#define PROBLEM(problems, i) (&g_array_index(problems, KerfProblem, i))

/* The index of the first that is on `line` or after it. */
static guint
first_from(const GArray *problems, gint64 line)
{
    guint i = 0;
    while (i < problems->len && PROBLEM(problems, i)->line < line)
        i++;
    return i;
}

const KerfProblem *
kerf_problems_at(const GArray *problems, int line)
{
    guint i = first_from(problems, line);
    return i < problems->len && PROBLEM(problems, i)->line == line ? PROBLEM(problems, i) : NULL;
}

int
kerf_problems_step(const GArray *problems, int line, int step)
{
    guint i = step > 0 ? first_from(problems, (gint64)line + 1)
                       : first_from(problems, line) + problems->len - 1;
    return PROBLEM(problems, i % problems->len)->line;
}

KerfStyle
kerf_problem_style(const KerfProblem *problem)
{
    return problem->error ? KERF_STYLE_ERROR : KERF_STYLE_WARNING;
}

const char *
kerf_problem_mark(const KerfProblem *problem)
{
    return problem->error ? "✗" : "!";
}

static void
add_count(KerfLine *line, const GArray *problems, gboolean error, gboolean brief)
{
    const KerfProblem kind = { .error = error };
    int count = 0;
    for (guint i = 0; i < problems->len; i++)
        count += PROBLEM(problems, i)->error == error;
    g_autofree char *text = brief   ? g_strdup_printf("%s %d", kerf_problem_mark(&kind), count)
                            : error ? kerf_text_count(count, "error", "errors")
                                    : kerf_text_count(count, "warning", "warnings");
    if (count > 0)
        kerf_line_printf(line, kerf_problem_style(&kind), "%s%s", line->width > 0 ? "  " : "",
                         text);
}

KerfLine *
kerf_problems_count(const GArray *problems, gboolean brief)
{
    KerfLine *line = kerf_line_new();
    add_count(line, problems, TRUE, brief);
    add_count(line, problems, FALSE, brief);
    return line;
}

void
kerf_problems_draw(const GArray *problems, int line, KerfRect *area)
{
    g_autoptr(GPtrArray) rows = kerf_lines_new();
    int most = area->height / 3;
    for (guint i = first_from(problems, line);
         i < problems->len && PROBLEM(problems, i)->line == line && (int)rows->len <= most; i++) {
        const KerfProblem *problem = PROBLEM(problems, i);
        g_autoptr(KerfLine) label = kerf_line_new();
        kerf_line_printf(label, kerf_problem_style(problem), " %s %d:%d ",
                         kerf_problem_mark(problem), line, problem->character);
        kerf_lines_wrap_text(rows, KERF_STYLE_TEXT, problem->message,
                             (KerfFlow){ .width = area->width, .first = label });
    }
    if (rows->len == 0 || most == 0)
        return;
    if ((int)rows->len > most) {
        kerf_line_add(rows->pdata[most - 1], KERF_STYLE_DETAIL, " …");
        kerf_line_clip(rows->pdata[most - 1], area->width);
    }
    kerf_canvas_lines(kerf_rect_take_bottom(area, MIN((int)rows->len, most)), rows);
    KerfRect rule = kerf_rect_take_bottom(area, 1);
    kerf_rect_take_left(&rule, 1);
    kerf_canvas_rule(rule, KERF_STYLE_BORDER);
}
