/* rewrite.c: the tool that replaces code by its shape, in one changeset. */
#include "base/text.h"
#include "replacement.h"
#include "scan.h"

#include <string.h>

enum { SHOWN_MATCHES = 50, LOST_CHARACTERS = 40, LARGEST_RESULT_MB = 16 };

static const KerfParam params[] = {
    { "pattern", KERF_PARAM_STRING, KERF_REQUIRED,
      "As for ast_search, such as f($X, $$$REST). $X is one node, and $$$X is any number", NULL },
    { "replacement", KERF_PARAM_STRING, KERF_REQUIRED, "Code that may use the pattern's variables",
      NULL },
    { "language", KERF_PARAM_STRING, KERF_REQUIRED, "Such as python, c, typescript or tsx", NULL },
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, "A folder or a file", NULL },
    { "dry_run", KERF_PARAM_BOOL, KERF_OPTIONAL, "True by default. Give false to write", NULL },
};

static gboolean
has_outgrown(const SyntaxScanned *file)
{
    return file->rewritten != NULL && file->rewritten->len > LARGEST_RESULT_MB << 20;
}

/* Replacing it would delete code that the pattern says nothing of. */
static void
leave_match(SyntaxScanned *file, const SyntaxMatch *match)
{
    if (file->fault != NULL)
        return;
    SyntaxSpan span = match->unmatched;
    g_autofree char *code = kerf_text_from_bytes(match->text + span.start, span.end - span.start);
    g_autofree char *lost = kerf_text_headline(code, LOST_CHARACTERS);
    file->fault = g_strdup_printf(
        "Those with code that the pattern lacks were left, such as `%s` in the one at line %zu.",
        lost, file->line + ts_node_start_point(match->node).row);
}

static void
on_match(SyntaxScanned *file, const SyntaxMatch *match, gconstpointer replacement)
{
    const char *old = match->text + match->covered.start;
    gsize start = old - file->text->str, length = match->covered.end - match->covered.start;
    if (start < file->copied || has_outgrown(file))
        return;
    if (match->unmatched.start < match->covered.end) {
        leave_match(file, match);
        return;
    }
    if (file->rewritten == NULL)
        file->rewritten = g_string_sized_new(file->text->len);
    GString *out = file->rewritten;
    gsize mark =
        g_string_append_len(out, file->text->str + file->copied, start - file->copied)->len;
    syntax_replacement_append(replacement, match, file->text, out);
    file->copied = start + length;

    gboolean same = out->len - mark == length && memcmp(out->str + mark, old, length) == 0;
    if (!same && ++file->count <= SHOWN_MATCHES)
        kerf_json_set(syntax_scan_add(file, match, match->covered), "replacement",
                      syntax_scan_quote(out->str + mark, out->len - mark));
}

static void
finish_file(SyntaxScanned *file)
{
    if (has_outgrown(file)) {
        file->count = 0;
        cJSON_Delete(g_steal_pointer(&file->matches));
        g_free(file->fault);
        file->fault =
            g_strdup_printf("It was left, as it would grow past %d MB.", LARGEST_RESULT_MB);
    }
    g_autoptr(GString) out = g_steal_pointer(&file->rewritten);
    if (file->count == 0)
        return;
    const GString *old = file->text;
    g_string_append_len(out, old->str + file->copied, old->len - file->copied);
    g_autofree char *base64 = g_base64_encode((const guchar *)out->str, out->len);
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)old->str, old->len);
    file->change = kerf_json_object(
        "op", kerf_json_string("write"), "path", kerf_json_string(file->source->path), "base64",
        kerf_json_string(base64), "expect", kerf_json_string(hash), NULL);
}

static gboolean
propose(KerfCall *call, SyntaxScan *scan, GError **error)
{
    g_autoptr(cJSON) changes = cJSON_CreateArray();
    for (guint i = 0; i < scan->sources->len; i++) {
        if (scan->files[i].change != NULL)
            cJSON_AddItemToArray(changes, g_steal_pointer(&scan->files[i].change));
    }
    if (kerf_json_first(changes) == NULL)
        return TRUE;
    g_autoptr(cJSON) written =
        kerf_call_request(call, "changes.propose",
                          kerf_json_object("changes", g_steal_pointer(&changes), NULL), error);
    return written != NULL;
}

static void
append_lines(GString *out, const char *text, const char *mark)
{
    g_autoptr(GString) lines = g_string_new(text);
    g_string_replace(g_string_prepend_c(lines, '\n'), "\n", mark, 0);
    g_string_append(out, lines->str);
}

static void
append_row(GString *out, const cJSON *match)
{
    append_lines(out, kerf_json_get_string(match, "text", ""), "\n- ");
    append_lines(out, kerf_json_get_string(match, "replacement", ""), "\n+ ");
}

static char *
rewrite_run(KerfCall *call, GError **error)
{
    g_autoptr(SyntaxScan) scan = syntax_scan_new(call, error);
    if (scan == NULL)
        return NULL;
    g_autoptr(SyntaxReplacement) replacement =
        syntax_replacement_new(scan->pattern, kerf_call_get_string(call, "replacement", ""), error);
    gboolean dry = kerf_call_get_bool(call, "dry_run", TRUE);
    if (replacement == NULL ||
        !syntax_scan_run(scan, call, &(SyntaxVisitor){ on_match, finish_file, replacement },
                         error) ||
        (!dry && !propose(call, scan, error)))
        return NULL;
    return syntax_scan_report(scan, call,
                              dry ? "Dry run: dry_run=false would rewrite " : "Rewrote ",
                              SHOWN_MATCHES, append_row);
}

const KerfTool syntax_tool_rewrite = {
    .name = "code_rewrite",
    .summary = "Replace every match of an ast-grep pattern, across files.",
    .effect = KERF_EFFECT_WRITE,
    .on_demand = TRUE,
    .subject = "pattern",
    .params = params,
    .n_params = G_N_ELEMENTS(params),
    .run = rewrite_run,
};
