#include "patch.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum { MODE_TYPE = 0170000, MODE_REGULAR = 0100000, MODE_RIGHTS = 0777 };

typedef struct {
    GArray *lines;
    guint at;
    gboolean envelope; /* the "*** Begin Patch" format */
    gboolean git;      /* the current section began with "diff --git" */
    GPtrArray *sections;
} Parser;

static void
hunk_free(gpointer data)
{
    FilesHunk *hunk = data;
    g_array_unref(hunk->lines);
    g_array_unref(hunk->anchors);
    g_free(hunk);
}

static void
section_free(gpointer data)
{
    FilesSection *section = data;
    g_free(section->from);
    g_free(section->to);
    g_ptr_array_unref(section->hunks);
    g_free(section);
}

static FilesSection *
add_section(Parser *parser)
{
    FilesSection *section = g_new0(FilesSection, 1);
    section->hunks = g_ptr_array_new_with_free_func(hunk_free);
    g_ptr_array_add(parser->sections, section);
    return section;
}

static gboolean
starts(const Parser *parser, guint ahead, const char *prefix)
{
    guint at = parser->at + ahead;
    return at < parser->lines->len &&
           strncmp(FILES_LINE(parser->lines, at)->text, prefix, strlen(prefix)) == 0;
}

/* If the line starts with `prefix`, steps over it and returns the rest. */
static char *
take(Parser *parser, const char *prefix)
{
    if (!starts(parser, 0, prefix))
        return NULL;
    const FilesLine *line = FILES_LINE(parser->lines, parser->at++);
    return g_strstrip(g_strndup(line->text + strlen(prefix), line->length - strlen(prefix)));
}

static gboolean
skip(Parser *parser, const char *prefix)
{
    gboolean found = starts(parser, 0, prefix);
    parser->at += found;
    return found;
}

static gboolean
fail_here(const Parser *parser, const char *problem, GError **error)
{
    return kerf_fail(error, KERF_ERROR_INVALID, "Line %u of the patch %s", parser->at + 1, problem);
}

/* Counts in hunk headers are often wrong, so only this tells a file's header from a removed
 * "-- x" and an added "++ y". */
static gboolean
at_names(const Parser *parser)
{
    return starts(parser, 0, "--- ") && starts(parser, 1, "+++ ") && starts(parser, 2, "@@") &&
           (!parser->git || starts(parser, 0, "--- a/") || starts(parser, 0, "--- /dev/null"));
}

/* The "-- " and version number with which git ends a mailed patch. */
static gboolean
at_signature(const Parser *parser)
{
    return (starts(parser, 0, "-- \n") || starts(parser, 0, "-- \r\n")) &&
           parser->at + 1 < parser->lines->len &&
           g_ascii_isdigit(FILES_LINE(parser->lines, parser->at + 1)->text[0]);
}

static gboolean
at_section_end(const Parser *parser)
{
    if (parser->at >= parser->lines->len || starts(parser, 0, "*** "))
        return TRUE;
    return !parser->envelope &&
           (starts(parser, 0, "diff ") || starts(parser, 0, "Index: ") ||
            starts(parser, 0, "Only in ") || starts(parser, 0, "Binary files ") ||
            at_names(parser) || at_signature(parser));
}

/* A fence ends the hunk, unless it is context that lost its space and more of the hunk follows. */
static gboolean
at_hunk_end(const Parser *parser)
{
    return at_section_end(parser) || starts(parser, 0, "@@") ||
           (starts(parser, 0, "```") && !starts(parser, 1, "+") && !starts(parser, 1, "-") &&
            !starts(parser, 1, " "));
}

static void
parse_hunk_header(Parser *parser, FilesHunk *hunk)
{
    FilesLine rest = *FILES_LINE(parser->lines, parser->at++);
    const char *end = rest.text + rest.length;
    rest.text += strspn(rest.text, "@ ");
    if (rest.text[0] == '-' && g_ascii_isdigit(rest.text[1])) {
        hunk->start = MIN(g_ascii_strtoll(rest.text + 1, NULL, 10), G_MAXINT);
        return;
    }
    while (end > rest.text && (end[-1] == '@' || end[-1] == ' '))
        end--;
    rest.length = end - rest.text;
    /* Some models write "@@ ... @@" where the numbers would be. */
    if (strspn(rest.text, ".") < rest.length)
        g_array_append_val(hunk->anchors, rest);
}

static void
drop_ending(FilesHunk *hunk)
{
    if (hunk->lines->len == 0)
        return;
    FilesLine *line = &g_array_index(hunk->lines, FilesHunkLine, hunk->lines->len - 1).line;
    line->length += line->ending == 2; /* then the CR is the file's */
    line->ending = 0;
}

/* A line with no mark is context that lost its space. Blank ones at the end are only spacing. */
static gboolean
parse_hunk_lines(Parser *parser, FilesHunk *hunk, gboolean adding, GError **error)
{
    guint kept = 0;
    for (; !at_hunk_end(parser); parser->at++) {
        FilesHunkLine entry = { adding ? '+' : ' ', *FILES_LINE(parser->lines, parser->at) };
        if (starts(parser, 0, "\\ ")) {
            drop_ending(hunk);
            kept = hunk->lines->len;
            continue;
        }
        if (entry.line.length > 0) {
            if (adding && entry.line.text[0] != '+')
                return fail_here(parser, "is in a new file, so it must start with +.", error);
            kept = hunk->lines->len + 1;
        }
        if (entry.line.length > 0 && strchr(" +-", entry.line.text[0]) != NULL) {
            entry.mark = *entry.line.text++;
            entry.line.length--;
        }
        entry.line.ending = MAX(entry.line.ending, 1);
        g_array_append_val(hunk->lines, entry);
    }
    g_array_set_size(hunk->lines, kept);
    return TRUE;
}

static gboolean
parse_hunks(Parser *parser, FilesSection *section, GError **error)
{
    while (starts(parser, 0, "@@") || (parser->envelope && !at_hunk_end(parser))) {
        FilesHunk *hunk = g_new(FilesHunk, 1);
        *hunk = (FilesHunk){ g_array_new(FALSE, FALSE, sizeof(FilesHunkLine)),
                             g_array_new(FALSE, FALSE, sizeof(FilesLine)), -1, FALSE };
        g_ptr_array_add(section->hunks, hunk);
        while (starts(parser, 0, "@@"))
            parse_hunk_header(parser, hunk);
        if (!parse_hunk_lines(parser, hunk, section->from == NULL, error))
            return FALSE;
        hunk->at_end = skip(parser, "*** End of File");
        if (hunk->lines->len == 0)
            g_ptr_array_remove_index(section->hunks, section->hunks->len - 1);
    }
    return TRUE;
}

static gboolean
parse_envelope_section(Parser *parser, GError **error)
{
    FilesSection *section = add_section(parser);
    if ((section->from = take(parser, "*** Update File:")) != NULL) {
        section->to = take(parser, "*** Move to:");
        if (section->to == NULL)
            section->to = g_strdup(section->from);
    } else if ((section->from = take(parser, "*** Delete File:")) == NULL &&
               (section->to = take(parser, "*** Add File:")) == NULL) {
        return fail_here(
            parser,
            "should be \"*** Update File: PATH\", \"*** Add File: PATH\", \"*** Delete "
            "File: PATH\" or \"*** End Patch\".",
            error);
    }
    if (starts(parser, 0, "--- ") && starts(parser, 1, "+++ "))
        parser->at += 2;
    return parse_hunks(parser, section, error);
}

/* Takes a name as a header gives it: maybe quoted, maybe with a date. NULL for /dev/null. */
static char *
plain_name(char *written)
{
    g_autofree char *name = written;
    name[strcspn(name, "\t")] = '\0';
    gsize length = strlen(name);
    if (length < 2 || name[0] != '"' || name[length - 1] != '"' || name[length - 2] == '\\')
        return strcmp(name, "/dev/null") == 0 ? NULL : g_steal_pointer(&name);
    name[length - 1] = '\0';
    return g_strcompress(name + 1);
}

/* Takes both names, and drops the a/ and b/ if both have them. */
static void
set_names(FilesSection *section, char *old, char *new)
{
    g_autofree char *from = plain_name(old);
    g_autofree char *to = plain_name(new);
    gboolean prefixed = (from == NULL || g_str_has_prefix(from, "a/")) &&
                        (to == NULL || g_str_has_prefix(to, "b/"));
    g_free(section->from);
    g_free(section->to);
    section->to = to != NULL ? g_strdup(to + (prefixed ? 2 : 0)) : NULL;
    /* Without git's prefixes, the old name is that of a copy, such as main.c.orig. */
    section->from = from != NULL ? g_strdup(prefixed ? from + 2 : to != NULL ? to : from) : NULL;
}

static void
parse_names(Parser *parser, FilesSection *section)
{
    char *old = take(parser, "--- ");
    set_names(section, old, take(parser, "+++ "));
}

static gboolean
parse_mode(Parser *parser, FilesSection *section, const char *prefix, GError **error)
{
    guint mode =
        g_ascii_strtoull(FILES_LINE(parser->lines, parser->at)->text + strlen(prefix), NULL, 8);
    if ((mode & MODE_TYPE) != MODE_REGULAR)
        return fail_here(parser, "makes a link or a submodule. Use run_command for that.", error);
    section->mode = mode & MODE_RIGHTS;
    return skip(parser, prefix);
}

static gboolean
parse_git_header_line(Parser *parser, FilesSection *section, GError **error)
{
    if (starts(parser, 0, "copy from ") || starts(parser, 0, "GIT binary patch"))
        return fail_here(parser, "is for a copy or a binary. Use run_command for that.", error);
    if (starts(parser, 0, "new mode "))
        return parse_mode(parser, section, "new mode ", error);
    if (starts(parser, 0, "new file mode ")) {
        g_clear_pointer(&section->from, g_free);
        return parse_mode(parser, section, "new file mode ", error);
    }
    if (skip(parser, "deleted file mode ")) {
        g_clear_pointer(&section->to, g_free);
    } else if (starts(parser, 0, "rename from ") && starts(parser, 1, "rename to ")) {
        g_free(section->from);
        g_free(section->to);
        section->from = plain_name(take(parser, "rename from "));
        section->to = plain_name(take(parser, "rename to "));
    } else if (starts(parser, 0, "+") || starts(parser, 0, "-")) {
        return fail_here(parser, "needs \"--- a/PATH\", \"+++ b/PATH\" and \"@@\" above it.",
                         error);
    } else {
        parser->at++;
    }
    return TRUE;
}

static gboolean
parse_git_section(Parser *parser, GError **error)
{
    FilesSection *section = add_section(parser);
    g_autofree char *names = take(parser, "diff --git ");
    /* The names can hold spaces. They are the same but for a rename, which gives them again. */
    gsize half = strlen(names) / 2;
    if (names[half] == ' ')
        set_names(section, g_strndup(names, half), g_strdup(names + half + 1));

    while (!at_section_end(parser) && !starts(parser, 0, "@@") && !starts(parser, 1, "+++ ")) {
        if (!parse_git_header_line(parser, section, error))
            return FALSE;
    }
    if (starts(parser, 0, "--- ") && starts(parser, 1, "+++ ")) {
        gboolean renamed =
            section->from != NULL && section->to != NULL && strcmp(section->from, section->to) != 0;
        if (renamed)
            parser->at += 2;
        else
            parse_names(parser, section);
    }
    parser->git = TRUE;
    return parse_hunks(parser, section, error);
}

/* Prose and fences may stand between files, but no hunk may be passed over. */
static gboolean
parse_unified_section(Parser *parser, GError **error)
{
    parser->git = FALSE;
    if (starts(parser, 0, "diff --git "))
        return parse_git_section(parser, error);
    if (at_names(parser)) {
        FilesSection *section = add_section(parser);
        parse_names(parser, section);
        return parse_hunks(parser, section, error);
    }
    if (starts(parser, 0, "Binary files "))
        return fail_here(parser, "is for a binary. Use run_command for that.", error);
    if (starts(parser, 0, "@@") || starts(parser, 0, "+++ "))
        return fail_here(parser, "must be in the order \"--- a/PATH\", \"+++ b/PATH\", \"@@\".",
                         error);
    if (starts(parser, 0, "+") && parser->sections->len > 0)
        return fail_here(parser, "is outside any hunk. Start each context line with a space.",
                         error);
    parser->at++;
    return TRUE;
}

/* Steps to the first file of an envelope, if the text is one. */
static gboolean
find_envelope(Parser *parser)
{
    for (parser->at = 0; parser->at < parser->lines->len; parser->at++) {
        if (starts(parser, 0, "*** Update File:") || starts(parser, 0, "*** Add File:") ||
            starts(parser, 0, "*** Delete File:"))
            return TRUE;
    }
    parser->at = 0;
    return FALSE;
}

static gboolean
parse_sections(Parser *parser, GError **error)
{
    parser->envelope = find_envelope(parser);
    while (parser->at < parser->lines->len) {
        if (parser->envelope && skip(parser, "*** End Patch")) {
            while (parser->at < parser->lines->len && !skip(parser, "*** Begin Patch"))
                parser->at++;
        } else if (!(parser->envelope ? parse_envelope_section(parser, error)
                                      : parse_unified_section(parser, error))) {
            return FALSE;
        }
    }
    for (guint i = 0; i < parser->sections->len; i++) {
        const FilesSection *section = parser->sections->pdata[i];
        if ((section->from == NULL && section->to == NULL) || g_strcmp0(section->from, "") == 0 ||
            g_strcmp0(section->to, "") == 0)
            return kerf_fail(error, KERF_ERROR_INVALID, "File %u of the patch has no path.", i + 1);
    }
    return parser->sections->len > 0 ||
           kerf_fail(error, KERF_ERROR_INVALID,
                     "The patch names no file. Start each with \"--- a/PATH\", \"+++ b/PATH\" and "
                     "\"@@\", or with \"*** Update File: PATH\".");
}

GPtrArray *
files_patch_parse(const char *text, GError **error)
{
    text += kerf_text_bom_length(text, strlen(text));
    g_autoptr(GArray) lines = files_lines_split(text, strlen(text));
    /* If the patch itself was saved with CRLF, its endings say nothing about the files. */
    if (FILES_LINE(lines, 0)->ending == 2) {
        for (guint i = 0; i < lines->len; i++)
            FILES_LINE(lines, i)->ending = 1;
    }
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(section_free);
    Parser parser = { .lines = lines, .sections = sections };
    return parse_sections(&parser, error) ? g_steal_pointer(&sections) : NULL;
}
