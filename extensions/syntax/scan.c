#include "scan.h"

#include "base/error.h"
#include "base/text.h"
#include "pieces.h"
#include "syntax/catalog.h"

#include <string.h>

enum { PIECE_MILLISECONDS = 5000, QUOTED_CHARACTERS = 300, LISTED_FAULTS = 10 };

SyntaxScan *
syntax_scan_new(KerfCall *call, GError **error)
{
    const char *language = kerf_call_get_string(call, "language", "");
    KerfGrammar *grammar = kerf_syntax_find(language, "", 0, NULL);
    if (grammar == NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND,
                  "There is no grammar for \"%s\". Give a name or an extension, such as python, "
                  "ts or cpp, or else use grep.",
                  language);
        return NULL;
    }
    g_autoptr(SyntaxScan) scan = g_new0(SyntaxScan, 1);
    scan->pattern = syntax_pattern_new(grammar, kerf_call_get_string(call, "pattern", ""), error);
    return scan->pattern != NULL ? g_steal_pointer(&scan) : NULL;
}

void
syntax_scan_free(SyntaxScan *scan)
{
    for (guint i = 0; scan->files != NULL && i < scan->sources->len; i++) {
        g_free(scan->files[i].fault);
        cJSON_Delete(scan->files[i].matches);
        cJSON_Delete(scan->files[i].change);
    }
    g_free(scan->files);
    g_clear_pointer(&scan->sources, g_ptr_array_unref);
    g_clear_pointer(&scan->pattern, syntax_pattern_free);
    g_free(scan);
}

typedef struct {
    const SyntaxScan *scan;
    const SyntaxVisitor *visitor;
    SyntaxScanned *file;
} Turn;

static void
on_match(const SyntaxMatch *match, gpointer data)
{
    const Turn *turn = data;
    turn->visitor->match(turn->file, match, turn->visitor->data);
}

static gboolean
scan_text(Turn *turn, const gint *cancelled, GError **error)
{
    SyntaxScanned *file = turn->file;
    const SyntaxPattern *pattern = turn->scan->pattern;
    const TSLanguage *language = kerf_grammar_language(pattern->grammar, NULL);
    const char *at = file->text->str, *end = at + file->text->len;
    gboolean ragged = FALSE;
    for (at += kerf_text_bom_length(at, end - at); at < end;) {
        KerfSyntaxBudget budget = kerf_syntax_budget(PIECE_MILLISECONDS, cancelled);
        SyntaxPiece piece;
        if (!syntax_piece_parse(&piece, language, at, end - at, &budget, error))
            return FALSE;
        g_autoptr(TSTree) tree = piece.tree;
        if (!syntax_match_all(pattern, tree, at, piece.length, &budget, on_match, turn, error))
            return FALSE;
        ragged |= piece.ragged;
        for (const char *next = at + piece.length; at < next; at++)
            file->line += *at == '\n';
    }
    return !ragged || kerf_fail(error, KERF_ERROR_TOO_LARGE,
                                "It has a definition so long that it was parsed in parts.");
}

static void
scan_file(const SyntaxSource *source, guint index, const gint *cancelled, gpointer data)
{
    Turn turn = *(const Turn *)data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = syntax_source_read(source, &error);
    turn.file = &turn.scan->files[index];
    *turn.file = (SyntaxScanned){ source, text, 1, .matches = cJSON_CreateArray() };
    if (text == NULL || !scan_text(&turn, cancelled, &error)) {
        g_free(turn.file->fault);
        turn.file->fault = g_strdup(error->message);
    }
    if (turn.visitor->finish != NULL)
        turn.visitor->finish(turn.file);
    turn.file->text = NULL;
}

gboolean
syntax_scan_run(SyntaxScan *scan, KerfCall *call, const SyntaxVisitor *visitor, GError **error)
{
    SyntaxFilter filter = { .grammar = scan->pattern->grammar,
                            .needed = (const char *const *)scan->pattern->needed->pdata };
    scan->sources =
        syntax_sources_list(call, kerf_call_get_string(call, "path", "."), &filter, error);
    if (scan->sources == NULL)
        return FALSE;
    scan->files = g_new0(SyntaxScanned, scan->sources->len);
    return syntax_sources_each(call, scan->sources, scan_file, &(Turn){ scan, visitor, NULL },
                               error);
}

cJSON *
syntax_scan_quote(const char *bytes, gsize length)
{
    /* Enough that a character which this cuts in two is not shown. */
    g_autofree char *head = kerf_text_from_bytes(bytes, MIN(length, 4 * (QUOTED_CHARACTERS + 1)));
    g_autoptr(GString) text = g_string_new(head);
    g_string_replace(text, "\r\n", "\n", 0);
    gsize shown = kerf_text_prefix_length(text->str, text->len, QUOTED_CHARACTERS);
    return kerf_json_printf("%.*s%s", (int)shown, text->str, shown < text->len ? "…" : "");
}

cJSON *
syntax_scan_add(SyntaxScanned *file, const SyntaxMatch *match, SyntaxSpan span)
{
    gint64 offset = match->text - file->text->str;
    gint64 line = (gint64)file->line + ts_node_start_point(match->node).row;
    cJSON *added = kerf_json_object(
        "path", kerf_json_string(file->source->path), "line", kerf_json_int(line), "start",
        kerf_json_int(offset + span.start), "end", kerf_json_int(offset + span.end), "text",
        syntax_scan_quote(match->text + span.start, span.end - span.start), NULL);
    cJSON_AddItemToArray(file->matches, added);
    return added;
}

static void
append_faults(GString *out, const SyntaxScan *scan)
{
    guint count = 0;
    for (const SyntaxScanned *file = scan->files; file < scan->files + scan->sources->len; file++) {
        if (file->fault == NULL || ++count > LISTED_FAULTS)
            continue;
        g_autofree char *path = kerf_text_visible(file->source->path, "");
        g_string_append_printf(out, "\n[Matches may be missing in %s. %s]", path, file->fault);
    }
    if (count > LISTED_FAULTS)
        g_string_append_printf(out, "\n[And in %u more.]", count - LISTED_FAULTS);
}

/* The usual cause is a pattern that parses as something else than was meant. */
static void
append_no_matches(GString *out, const SyntaxPattern *pattern)
{
    const TSLanguage *language = kerf_grammar_language(pattern->grammar, NULL);
    g_string_append_printf(out, "No matches in %s files.", kerf_grammar_name(pattern->grammar));
    if (pattern->root->kind != SYNTAX_GOAL_ONE)
        g_string_append_printf(out, " The pattern was read as one %s.",
                               ts_language_symbol_name(language, pattern->root->symbol));
}

char *
syntax_scan_report(const SyntaxScan *scan, KerfCall *call, const char *lead, gint64 limit,
                   SyntaxRowFunc append_row)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    cJSON *shown = cJSON_CreateArray();
    gint64 total = 0, files = 0, room = limit;
    for (guint i = 0; i < scan->sources->len; i++) {
        const SyntaxScanned *file = &scan->files[i];
        total += file->count;
        files += file->count > 0;
        for (cJSON *match; room > 0 && (match = cJSON_DetachItemFromArray(file->matches, 0));
             room--) {
            g_autofree char *path = kerf_text_visible(file->source->path, "");
            g_string_append_printf(rows, "\n%s:%d:", path,
                                   (int)kerf_json_get_int(match, "line", 0));
            append_row(rows, match);
            cJSON_AddItemToArray(shown, match);
        }
    }
    g_autofree char *matches = kerf_text_count(total, "match", "matches");
    g_autofree char *places = kerf_text_count(files, "file", "files");
    kerf_call_set_summary(call, "%s%s in %s", total > 0 ? lead : "", matches, places);
    kerf_call_set_data(call, kerf_json_object("count", kerf_json_int(total), "files",
                                              kerf_json_int(files), "matches", shown, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    if (total == 0)
        append_no_matches(text, scan->pattern);
    else
        g_string_printf(text, "%s%s in %s.", lead, matches, places);
    if (total > limit)
        g_string_append_printf(text, " These are the first %d.", (int)limit);
    append_faults(text, scan);
    return kerf_call_spill(call, g_string_append(text, rows->str)->str);
}
