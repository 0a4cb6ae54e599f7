#include "agent/instructions.h"

#include "agent/markdown_files.h"
#include "agent/window.h"
#include "base/paths.h"
#include "base/sink.h"
#include "base/text.h"
#include "matter/front_matter.h"

/* For all that is read at the start, and again for each deeper folder. */
enum { MAX_BYTES = 64 * 1024 };

struct KerfInstructions {
    KerfGate *gate;
    KerfWorkspace *workspace;
    KerfHistory *history;

    GMutex lock;
    GHashTable *seen; /* folders */
    GPtrArray *fresh; /* those of them that have not been looked in, outermost first */
};

typedef struct {
    KerfInstructions *instructions;
    KerfWorkspace *workspace; /* the desk, for the user's own files */
    const char *fence;        /* links may not lead out of it; NULL for the user's own files */
    GString *text;
    gsize room;
} Reading;

KerfInstructions *
kerf_instructions_new(KerfGate *gate, KerfHistory *history)
{
    KerfInstructions *instructions = g_new(KerfInstructions, 1);
    *instructions =
        (KerfInstructions){ gate, kerf_gate_workspace(gate), history,
                            .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .fresh = g_ptr_array_new() };
    g_mutex_init(&instructions->lock);
    return instructions;
}

void
kerf_instructions_free(KerfInstructions *instructions)
{
    g_ptr_array_unref(instructions->fresh);
    g_hash_table_unref(instructions->seen);
    g_mutex_clear(&instructions->lock);
    g_free(instructions);
}

static void
warn(const Reading *reading, const char *path, const char *problem)
{
    g_autofree char *text =
        g_strconcat(kerf_workspace_relative(reading->workspace, path), " ", problem, NULL);
    kerf_history_warn(reading->instructions->history, text);
}

static GString *
read_bytes(const Reading *reading, const char *path)
{
    KerfWorkspace *workspace = reading->workspace;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) content = g_string_new(NULL);
    KerfBounded bounded = { content, 2 * MAX_BYTES };
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, path, TRUE, &error);
    if (info != NULL && reading->fence != NULL &&
        (!kerf_path_is_within(info->path, reading->fence) ||
         kerf_gate_is_secret(reading->instructions->gate, info->path, info->kind))) {
        warn(reading, path, "is ignored: it links to a secret file, or out of the project.");
    } else if (info == NULL || !workspace->ops->read(workspace, info->path, 0, kerf_sink_bounded,
                                                     &bounded, NULL, &error)) {
        g_autofree char *problem = g_strconcat("is ignored. ", error->message, NULL);
        warn(reading, path, problem);
    } else if (strlen(content->str) < content->len) {
        warn(reading, path, "is ignored: it is not UTF-8 text.");
    } else {
        return g_steal_pointer(&content);
    }
    return NULL;
}

static void
read_file(Reading *reading, const char *path)
{
    g_autoptr(GString) content = read_bytes(reading, path);
    if (content == NULL)
        return;
    g_autofree char *text = g_strstrip(kerf_markdown_file_clean(content->str));

    if (strlen(text) > reading->room) {
        text[kerf_text_boundary(text, reading->room)] = '\0';
        warn(reading, path, "is cut short: instructions are limited to 64 KiB.");
    }
    reading->room -= strlen(text);
    if (*text != '\0')
        g_string_append_printf(reading->text, "\n\n# Instructions from %s\n\n%s",
                               kerf_workspace_relative(reading->workspace, path), text);
}

/* Whatever its letter case. Returns whether it is there. */
static gboolean
read_named(Reading *reading, const char *folder, const GPtrArray *entries, const char *name)
{
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const KerfFileInfo *entry = entries->pdata[i];
        if (entry->kind != KERF_KIND_FOLDER && g_ascii_strcasecmp(entry->path, name) == 0) {
            g_autofree char *path = g_build_filename(folder, entry->path, NULL);
            read_file(reading, path);
            return TRUE;
        }
    }
    return FALSE;
}

static void
read_folder(Reading *reading, const char *folder)
{
    KerfWorkspace *workspace = reading->workspace;
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, folder, TRUE, NULL);
    g_autoptr(GPtrArray) entries = info ? workspace->ops->list(workspace, info->path, NULL) : NULL;
    if (!read_named(reading, folder, entries, "AGENTS.md"))
        read_named(reading, folder, entries, "CLAUDE.md");
    read_named(reading, folder, entries, "AGENTS.override.md");
}

/* The repository's root, or outside one the workspace. */
static char *
find_top(KerfWorkspace *workspace)
{
    g_autofree char *folder = g_strdup(workspace->root);
    while (strcmp(folder, "/") != 0) {
        g_autofree char *path = g_build_filename(folder, ".git", NULL);
        g_autoptr(KerfFileInfo) git = workspace->ops->stat(workspace, path, FALSE, NULL);
        if (git != NULL && git->kind != KERF_KIND_NONE)
            return g_steal_pointer(&folder);
        g_autofree char *child = g_steal_pointer(&folder);
        folder = g_path_get_dirname(child);
    }
    return g_strdup(workspace->root);
}

static void
read_down_to(Reading *reading, const char *folder)
{
    if (strcmp(folder, reading->fence) != 0) {
        g_autofree char *parent = g_path_get_dirname(folder);
        read_down_to(reading, parent);
    }
    read_folder(reading, folder);
}

char *
kerf_instructions_at_start(KerfInstructions *instructions)
{
    Reading reading = { instructions, kerf_workspace_desk(instructions->workspace), NULL,
                        g_string_new(NULL), MAX_BYTES };
    g_autofree char *own = kerf_path_config(NULL);
    read_folder(&reading, own);
    g_autofree char *top = find_top(instructions->workspace);
    reading.workspace = instructions->workspace;
    reading.fence = top;
    read_down_to(&reading, instructions->workspace->root);
    return g_string_free(reading.text, FALSE);
}

static void
queue_parents(KerfInstructions *instructions, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const char *root = instructions->workspace->root;
    if (strcmp(folder, root) == 0 || !kerf_path_is_within(folder, root) ||
        g_hash_table_contains(instructions->seen, folder))
        return;
    queue_parents(instructions, folder);
    g_ptr_array_add(instructions->fresh, folder);
    g_hash_table_add(instructions->seen, g_steal_pointer(&folder));
}

void
kerf_instructions_touch(KerfInstructions *instructions, const char *path)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&instructions->lock);
    queue_parents(instructions, path);
}

static void
note_folder(KerfInstructions *instructions, const char *top, const char *folder)
{
    const char *name = kerf_workspace_relative(instructions->workspace, folder);
    g_autoptr(cJSON) told = kerf_history_state(instructions->history, "kerf.instructions", name);
    g_autoptr(GString) text = g_string_new(NULL);
    /* It is the place of the note among the messages, or in older sessions true. */
    if (told == NULL || told->valuedouble < kerf_window_start(instructions->history))
        read_folder(&(Reading){ instructions, instructions->workspace, top, text, MAX_BYTES },
                    folder);
    if (text->len == 0)
        return;
    guint place = kerf_history_messages(instructions->history)->len;
    g_autofree char *note = g_strdup_printf("These apply to files in %s/.%s", name, text->str);
    kerf_history_note(instructions->history, note);
    kerf_history_set_state(instructions->history, "kerf.instructions", name, kerf_json_int(place));
}

void
kerf_instructions_flush(KerfInstructions *instructions)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&instructions->lock);
    g_autofree char *top = instructions->fresh->len > 0 ? find_top(instructions->workspace) : NULL;
    for (guint i = 0; i < instructions->fresh->len; i++)
        note_folder(instructions, top, instructions->fresh->pdata[i]);
    g_ptr_array_set_size(instructions->fresh, 0);
}

void
kerf_instructions_forget(KerfInstructions *instructions)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&instructions->lock);
    g_ptr_array_set_size(instructions->fresh, 0);
    g_hash_table_remove_all(instructions->seen);
}
