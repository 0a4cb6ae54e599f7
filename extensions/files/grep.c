/* grep.c: the tool that searches the contents of files. */
#include "base/error.h"
#include "base/text.h"
#include "page.h"
#include "pattern.h"
#include "scope.h"
#include "tools.h"

#include <string.h>

enum {
    DEFAULT_LIMIT = 100,
    LINE_CHARACTERS = 500,
    LEAD_BYTES = 200,       /* shown before a match that lies far into its line */
    KEPT_BYTES = 256 << 10, /* of one line of ripgrep's output */
    MAX_PATTERN = 10000,
};

static const KerfParam params[] = {
    { "pattern", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "include", KERF_PARAM_STRING, KERF_OPTIONAL, "Glob such as *.{c,h}", NULL },
    { "ignoreCase", KERF_PARAM_BOOL, KERF_OPTIONAL, NULL, NULL },
    { "outputMode", KERF_PARAM_STRING, KERF_OPTIONAL, NULL,
      "{\"enum\":[\"content\",\"files_with_matches\",\"count\"]}" },
    { "context", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_RANGE(0, 20) },
    { "offset", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_AT_LEAST(0) },
    { "limit", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_RANGE(1, 500) },
};

typedef enum { MODE_CONTENT, MODE_FILES, MODE_COUNT } Mode;

typedef struct {
    FilesScope *scope;
    const FilesPattern *include;
    Mode mode;
    FilesPage *page;
    GString *pending; /* the start of a path that has a newline in it */
    char *path;       /* the file of the latest record */
    char *shown;      /* its name for the model, or NULL if it is left out */
    gboolean binary;
} Grep;

/* A file that was asked for by name has passed the gate already. */
static gboolean
may_show(const Grep *grep, const char *path)
{
    const FilesScope *scope = grep->scope;
    if (!g_str_has_prefix(path, scope->prefix))
        return FALSE;
    if (scope->stat->kind == FILES_FILE)
        return TRUE;
    const char *relative = path + strlen(scope->prefix);
    if (!files_pattern_is_empty(grep->include) && !files_pattern_matches(grep->include, relative))
        return FALSE;
    g_autofree char *whole = g_strconcat(scope->folder, relative, NULL);
    g_autoptr(FilesStat) stat = files_stat(scope->call, whole, TRUE, NULL);
    return stat != NULL && !stat->secret;
}

static void
enter_file(Grep *grep, const char *path)
{
    if (g_strcmp0(path, grep->path) == 0)
        return;
    g_free(grep->path);
    grep->path = g_strdup(path);
    g_clear_pointer(&grep->shown, g_free);
    if (may_show(grep, path))
        grep->shown = files_scope_show(grep->scope, path + strlen(grep->scope->prefix));
}

/* Appends a line's text, starting near the match at `column` if that would be cut off. */
static void
append_text(GString *row, const char *text, gsize length, gsize full_length, gsize column)
{
    if (length == full_length && length > 0 && text[length - 1] == '\r')
        full_length = --length;
    gsize skipped = 0;
    if (length > LINE_CHARACTERS && column > LINE_CHARACTERS - LEAD_BYTES && column < length) {
        const char *start = g_utf8_find_prev_char(text, text + column - LEAD_BYTES);
        skipped = start != NULL ? start - text : 0;
        g_string_append(row, "…");
    }
    files_append_shown(row, text + skipped, length - skipped, full_length - skipped,
                       LINE_CHARACTERS);
}

/* `fields` is LINE:COLUMN:TEXT for a match, and LINE-TEXT for context. */
static gboolean
add_line(Grep *grep, const char *fields, gsize length, gsize full_length)
{
    char *at = NULL;
    gint64 line = g_ascii_strtoll(fields, &at, 10);
    char mark = *at;
    gsize column = mark == ':' ? g_ascii_strtoull(at + 1, &at, 10) : 0;
    gsize head = MIN((gsize)(at + 1 - fields), length);

    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%s%c%" G_GINT64_FORMAT "%c", grep->shown, mark, line, mark);
    append_text(row, fields + head, length - head, full_length - head, column);
    if (mark == ':')
        return files_page_add_match(grep->page, grep->path, line, row->str);
    files_page_add_context(grep->page, grep->path, line, row->str);
    return TRUE;
}

/* A record is a path, NUL, and then a line or a count. */
static gboolean
on_record(const char *bytes, gsize length, gsize full_length, gpointer data)
{
    Grep *grep = data;
    gsize head = strlen(bytes) + 1;
    g_string_append(grep->pending, bytes);
    if (head > length) {
        gboolean is_remark = strstr(bytes, "(found \"\\0\" byte around offset ") != NULL;
        grep->binary |= is_remark && grep->scope->stat->kind == FILES_FILE;
        if (is_remark)
            g_string_truncate(grep->pending, 0);
        else
            g_string_append_c(grep->pending, '\n');
        return TRUE;
    }
    enter_file(grep, grep->pending->str);
    g_string_truncate(grep->pending, 0);
    if (grep->shown == NULL)
        return TRUE;
    if (grep->mode == MODE_CONTENT)
        return add_line(grep, bytes + head, length - head, full_length - head);

    g_autofree char *counted = g_strdup_printf("%s:%" G_GINT64_FORMAT, grep->shown,
                                               g_ascii_strtoll(bytes + head, NULL, 10));
    return files_page_add_match(grep->page, grep->path, 0,
                                grep->mode == MODE_COUNT ? counted : grep->shown);
}

/* Spares ripgrep the files that `include` rules out by name. A type, unlike a glob, does not
 * override .gitignore. Only names that mean the same to both are passed on. */
static void
add_name_filter(GStrvBuilder *options, const FilesPattern *include)
{
    g_auto(GStrv) names = files_pattern_names(include);
    for (char **name = names; *name != NULL; name++) {
        if (!g_regex_match_simple("^([\\w.-]|\\*(?!\\*))+$", *name, G_REGEX_DOLLAR_ENDONLY, 0))
            return;
    }
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *option = g_strconcat("--type-add=included:", *name, NULL);
        g_strv_builder_add_many(options, option, "--type=included", NULL);
    }
}

static GStrv
ripgrep_options(KerfCall *call, const Grep *grep, const char *pattern)
{
    g_autofree char *regexp = g_strconcat("--regexp=", pattern, NULL);
    g_autofree char *context = g_strdup_printf("--context=%d", (int)grep->page->context);
    g_autofree char *columns = g_strdup_printf("--max-columns=%d", KEPT_BYTES);
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    /* Sorted, so that an offset means the same in the next call. */
    g_strv_builder_add_many(options, regexp, "--sort=path", "--with-filename", "--crlf",
                            "--no-mmap", NULL);
    if (kerf_call_get_bool(call, "ignoreCase", FALSE))
        g_strv_builder_add(options, "--ignore-case");
    if (grep->mode == MODE_CONTENT)
        g_strv_builder_add_many(options, "--line-number", "--column", "--no-heading", context,
                                "--no-context-separator", columns, "--max-columns-preview", NULL);
    else
        g_strv_builder_add_many(options, "--count",
                                grep->mode == MODE_FILES ? "--max-count=1" : NULL, NULL);
    add_name_filter(options, grep->include);
    return g_strv_builder_end(options);
}

static char *
report(KerfCall *call, const Grep *grep)
{
    const FilesPage *page = grep->page;
    g_autofree char *count = grep->mode == MODE_CONTENT
                                 ? kerf_text_count(page->shown, "match", "matches")
                                 : kerf_text_count(page->shown, "file", "files");
    kerf_call_set_summary(call, "%s%s", count, page->more ? " and more" : "");
    kerf_call_set_data(call, kerf_json_object("count", kerf_json_int(page->shown), "truncated",
                                              kerf_json_bool(page->more || grep->scope->timed_out),
                                              NULL));

    g_autoptr(GString) note = g_string_new(NULL);
    if (page->more)
        g_string_printf(note, "There is more. Continue with offset=%" G_GINT64_FORMAT ". ",
                        page->offset + page->shown);
    /* Said whether or not one matched: otherwise patterns could spell out a secret. */
    if (grep->scope->stat->kind == FILES_FOLDER)
        g_string_append(note, "Any secret files are left out.");
    const char *if_empty = page->skipped > 0 ? "There are not that many. Use a smaller offset."
                           : grep->binary    ? "The file matches, but it is binary."
                                             : "No matches.";
    return files_scope_report(grep->scope, page->text, if_empty,
                              note->len > 0 ? g_strchomp(note->str) : NULL);
}

static gboolean
search(KerfCall *call, Grep *grep, GError **error)
{
    const char *pattern = kerf_call_get_string(call, "pattern", "");
    if (strlen(pattern) > MAX_PATTERN)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The pattern is over %d bytes. Shorten it.",
                         MAX_PATTERN);
    g_auto(GStrv) options = ripgrep_options(call, grep, pattern);
    g_auto(FilesSplitter) splitter = { '\n', KEPT_BYTES, on_record, grep, NULL, 0 };
    gboolean searched =
        files_scope_ripgrep(grep->scope, (const char *const *)options, &splitter, error);
    g_clear_pointer(&grep->path, g_free);
    g_clear_pointer(&grep->shown, g_free);
    if (!searched && g_error_matches(*error, KERF_ERROR, KERF_ERROR_INVALID))
        g_prefix_error(error, "The pattern must be a regular expression for one line, without "
                              "look-around. Put \\ before a plain ( [ { . * + ? or |.\n");
    return searched;
}

static char *
grep_run(KerfCall *call, GError **error)
{
    g_autoptr(FilesPattern) include = files_pattern_new();
    if (!files_pattern_add(include, kerf_call_get_string(call, "include", NULL), error))
        return NULL;
    g_autoptr(FilesScope) scope = files_scope_new(call, TRUE, error);
    if (scope == NULL)
        return NULL;

    const char *name = kerf_call_get_string(call, "outputMode", "content");
    Mode mode = g_str_equal(name, "content") ? MODE_CONTENT
                : g_str_equal(name, "count") ? MODE_COUNT
                                             : MODE_FILES;
    g_auto(FilesPage) page;
    files_page_init(&page, kerf_call_get_int(call, "offset", 0),
                    kerf_call_get_int(call, "limit", DEFAULT_LIMIT),
                    mode == MODE_CONTENT ? kerf_call_get_int(call, "context", 0) : 0);
    g_autoptr(GString) pending = g_string_new(NULL);
    Grep grep = { scope, include, mode, &page, pending, NULL, NULL, FALSE };
    return search(call, &grep, error) ? report(call, &grep) : NULL;
}

const KerfTool files_tool_grep = {
    .name = "grep",
    .summary = "Search files by a regular expression (ripgrep). Skips ignored files.",
    .effect = KERF_EFFECT_READ,
    .subject = "pattern",
    FILES_PARAMS(params),
    .run = grep_run,
};
