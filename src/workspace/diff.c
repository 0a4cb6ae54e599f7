#include "workspace/diff.h"

#include "base/text.h"
#include "workspace/git.h"

#include <git2.h>

/* Past these, a diff gives sizes and no lines. */
enum { MAX_FILE_SIZE = 8 << 20, MAX_SHOWN_BYTES = 16 << 20, MAX_SHOWN_LINES = 200000 };
enum { MAX_WHOLE_FILE = 1 << 20, MAX_WHOLE_BYTES = 8 << 20 };

typedef struct {
    gssize bytes_left, lines_left; /* shared by the files of a changeset */
} Budget;

typedef struct {
    Budget budget;
    cJSON *hunks;
    cJSON *lines; /* of the last hunk */
    gint64 added, removed;
} Builder;

static int
on_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk, void *data)
{
    Builder *builder = data;
    builder->lines = cJSON_CreateArray();
    cJSON_AddItemToArray(builder->hunks,
                         kerf_json_object("old_start", kerf_json_int(hunk->old_start), "new_start",
                                          kerf_json_int(hunk->new_start), "lines", builder->lines,
                                          NULL));
    return 0;
}

static gboolean
is_spent(const Budget *budget)
{
    return budget->bytes_left < 0 || budget->lines_left < 0;
}

static int
on_line(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk G_GNUC_UNUSED,
        const git_diff_line *line, void *data)
{
    Builder *builder = data;
    builder->added += line->origin == GIT_DIFF_LINE_ADDITION;
    builder->removed += line->origin == GIT_DIFF_LINE_DELETION;
    builder->budget.bytes_left -= line->content_len;
    builder->budget.lines_left--;
    if (is_spent(&builder->budget))
        return 0;

    if (strchr(" +-", line->origin) == NULL) {
        cJSON_AddItemToArray(builder->lines, kerf_json_string("\\ No newline at end of file"));
        return 0;
    }
    gsize length = line->content_len - (line->content[line->content_len - 1] == '\n');
    g_autofree char *text = kerf_text_from_bytes(line->content, length);
    cJSON_AddItemToArray(builder->lines, kerf_json_printf("%c%s", line->origin, text));
    return 0;
}

static const char *
content_of(const KerfImage *image, gsize *size)
{
    *size = image->bytes != NULL ? g_bytes_get_size(image->bytes) : 0;
    return *size > 0 ? g_bytes_get_data(image->bytes, NULL) : "";
}

static gboolean
is_unread(const KerfImage *image)
{
    return image->kind == KERF_KIND_FILE && image->bytes == NULL;
}

static void
add_content(cJSON *diff, const KerfImage *before, const KerfImage *after, Budget *budget)
{
    gsize old_size, new_size;
    const char *old = content_of(before, &old_size), *new = content_of(after, &new_size);
    g_autoptr(cJSON) hunks = cJSON_CreateArray();
    Builder builder = { .budget = *budget, .hunks = hunks };
    gboolean binary = FALSE, too_large = is_unread(before) || is_unread(after);

    if (!too_large && (old_size != new_size || memcmp(old, new, old_size) != 0)) {
        kerf_git_init();
        /* Left to itself, libgit2 would take text with many control characters for binary. */
        binary = memchr(old, 0, old_size) != NULL || memchr(new, 0, new_size) != NULL;
        git_diff_options options;
        git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
        options.flags = GIT_DIFF_INDENT_HEURISTIC | GIT_DIFF_FORCE_TEXT;
        too_large = !binary && (MAX(old_size, new_size) > MAX_FILE_SIZE ||
                                git_diff_buffers(old, old_size, NULL, new, new_size, NULL, &options,
                                                 NULL, NULL, on_hunk, on_line, &builder) != 0 ||
                                is_spent(&builder.budget));
    }

    kerf_json_set(diff, "added", kerf_json_int(builder.added));
    kerf_json_set(diff, "removed", kerf_json_int(builder.removed));
    if (binary || too_large) {
        kerf_json_set(diff, binary ? "binary" : "too_large", kerf_json_bool(TRUE));
        kerf_json_set(diff, "old_size", kerf_json_int(kerf_image_size(before)));
        kerf_json_set(diff, "new_size", kerf_json_int(kerf_image_size(after)));
    } else {
        kerf_json_set(diff, "hunks", g_steal_pointer(&hunks));
        *budget = builder.budget;
    }
}

static cJSON *
path_json(const char *path)
{
    g_autofree char *text = kerf_text_from_bytes(path, strlen(path));
    return kerf_json_string(text);
}

static cJSON *
diff_within(const char *name, const KerfImage *before, const KerfImage *after, Budget *budget)
{
    const char *status = before->kind == KERF_KIND_NONE  ? "added"
                         : after->kind == KERF_KIND_NONE ? "deleted"
                                                         : "modified";
    KerfKind kind = after->kind != KERF_KIND_NONE ? after->kind : before->kind;
    cJSON *diff = kerf_json_object("path", path_json(name), "status", kerf_json_string(status),
                                   "kind", kerf_json_string(kerf_kind_name(kind)), NULL);
    if (before->kind == after->kind && before->mode != after->mode) {
        kerf_json_set(diff, "old_mode", kerf_json_printf("%o", before->mode));
        kerf_json_set(diff, "new_mode", kerf_json_printf("%o", after->mode));
    }
    add_content(diff, before, after, budget);
    return diff;
}

cJSON *
kerf_diff_images(const char *name, const KerfImage *before, const KerfImage *after)
{
    return diff_within(name, before, after, &(Budget){ MAX_SHOWN_BYTES, MAX_SHOWN_LINES });
}

/* The change that `change` is the other half of, if together they are a plain rename. */
static const KerfChange *
rename_source(const KerfChangeset *changeset, const KerfChange *change)
{
    if (change->moved_from == NULL || change->before.kind != KERF_KIND_NONE)
        return NULL;
    const KerfChange *source = kerf_changeset_find(changeset, change->moved_from);
    return source != NULL && source->after.kind == KERF_KIND_NONE &&
                   source->before.kind == change->after.kind
               ? source
               : NULL;
}

/* The paths that go without saying: the old names of renames, and folders whose content shows. */
static GHashTable *
implied_paths(const KerfChangeset *changeset, const GPtrArray *changes)
{
    GHashTable *implied = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->bulk)
            continue;
        g_hash_table_add(implied, (gpointer)rename_source(changeset, change));

        g_autofree char *folder = g_path_get_dirname(change->path);
        KerfChange *parent = kerf_changeset_find(changeset, folder);
        if (parent != NULL &&
            (parent->before.kind == KERF_KIND_NONE || parent->after.kind == KERF_KIND_NONE))
            g_hash_table_add(implied, parent);
    }
    return implied;
}

GArray *
kerf_diff_entries(const KerfChangeset *changeset)
{
    static const KerfImage nothing = { 0 };
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    g_autoptr(GHashTable) implied = implied_paths(changeset, changes);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(KerfDiffEntry));
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->bulk || g_hash_table_contains(implied, change))
            continue;
        const KerfChange *source = rename_source(changeset, change);
        const KerfImage *before = source != NULL ? &source->before : &change->before;
        if (before->kind != change->after.kind && before->kind != KERF_KIND_NONE &&
            change->after.kind != KERF_KIND_NONE) {
            g_array_append_vals(entries, &(KerfDiffEntry){ change, NULL, before, &nothing }, 1);
            before = &nothing;
        }
        g_array_append_vals(entries, &(KerfDiffEntry){ change, source, before, &change->after }, 1);
    }
    return entries;
}

cJSON *
kerf_diff_changeset(const KerfWorkspace *workspace, const KerfChangeset *changeset)
{
    g_autoptr(GArray) entries = kerf_diff_entries(changeset);
    Budget budget = { MAX_SHOWN_BYTES, MAX_SHOWN_LINES };
    cJSON *files = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const KerfDiffEntry *entry = &g_array_index(entries, KerfDiffEntry, i);
        cJSON *diff = diff_within(kerf_workspace_relative(workspace, entry->change->path),
                                  entry->before, entry->after, &budget);
        if (entry->source != NULL) {
            kerf_json_set(diff, "status", kerf_json_string("renamed"));
            kerf_json_set(diff, "from",
                          path_json(kerf_workspace_relative(workspace, entry->source->path)));
        }
        cJSON_AddItemToArray(files, diff);
    }
    return files;
}

static gboolean
add_text(cJSON *texts, const char *key, const KerfImage *image, gsize *bytes_left)
{
    gsize size;
    const char *bytes = content_of(image, &size);
    if (image->kind == KERF_KIND_NONE)
        return TRUE;
    if (image->kind != KERF_KIND_FILE || is_unread(image) ||
        size > MIN(MAX_WHOLE_FILE, *bytes_left) || memchr(bytes, 0, size) != NULL)
        return FALSE;
    g_autofree char *text = kerf_text_from_bytes(bytes, size);
    kerf_json_set(texts, key, kerf_json_string(text));
    *bytes_left -= size;
    return TRUE;
}

cJSON *
kerf_diff_texts(const KerfChangeset *changeset)
{
    g_autoptr(GArray) entries = kerf_diff_entries(changeset);
    gsize bytes_left = MAX_WHOLE_BYTES;
    cJSON *all = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const KerfDiffEntry *entry = &g_array_index(entries, KerfDiffEntry, i);
        g_autoptr(cJSON) texts = cJSON_CreateObject();
        gboolean whole = add_text(texts, "old", entry->before, &bytes_left) &&
                         add_text(texts, "new", entry->after, &bytes_left);
        cJSON_AddItemToArray(all, whole ? g_steal_pointer(&texts) : cJSON_CreateObject());
    }
    return all;
}

void
kerf_diff_count_lines(const cJSON *hunk, int *old_count, int *new_count)
{
    *old_count = *new_count = 0;
    KERF_JSON_FOREACH(line, kerf_json_get(hunk, "lines")) {
        *old_count += line->valuestring[0] == ' ' || line->valuestring[0] == '-';
        *new_count += line->valuestring[0] == ' ' || line->valuestring[0] == '+';
    }
}

void
kerf_diff_print_hunk(GString *text, const cJSON *hunk)
{
    int old_count, new_count;
    kerf_diff_count_lines(hunk, &old_count, &new_count);
    g_string_append_printf(text, "@@ -%d,%d +%d,%d @@\n",
                           (int)kerf_json_get_int(hunk, "old_start", 0), old_count,
                           (int)kerf_json_get_int(hunk, "new_start", 0), new_count);
    KERF_JSON_FOREACH(line, kerf_json_get(hunk, "lines"))
        g_string_append_c(g_string_append(text, line->valuestring), '\n');
}

char *
kerf_diff_print(const cJSON *diff, const char *old_name, const char *new_name)
{
    const cJSON *hunks = kerf_json_get(diff, "hunks");
    if (hunks == NULL) {
        return g_strdup_printf("%s and %s differ, but are %s.\n", old_name, new_name,
                               kerf_json_get(diff, "binary") ? "binary" : "too large to compare");
    }
    GString *text = g_string_new(NULL);
    if (hunks->child != NULL)
        g_string_printf(text, "--- %s\n+++ %s\n", old_name, new_name);
    KERF_JSON_FOREACH(hunk, hunks)
        kerf_diff_print_hunk(text, hunk);
    return g_string_free(text, FALSE);
}
