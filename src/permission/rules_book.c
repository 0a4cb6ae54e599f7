#include "permission/rules_book.h"

#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "permission/rules_glob.h"

#include <stdint.h>
#include <sys/stat.h>

#define SETTING "permissions"

enum { HERE, EVERYWHERE, FILES };
static const char *const sources[FILES] = { KERF_RULES_HERE, KERF_RULES_EVERYWHERE };

struct KerfRulebook {
    KerfWorkspace *workspace;
    cJSON *fixed;
    char *paths[FILES];

    GMutex lock;        /* for the rest */
    GPtrArray *entries; /* NULL if they must be read */
    char *stamp;        /* of the files, when they were */
};

static void
free_entry(gpointer data)
{
    KerfRuleEntry *entry = data;
    kerf_rule_clear(&entry->rule);
    g_free(entry->source);
    g_free(entry->place);
    g_strfreev(entry->globs[0]);
    g_strfreev(entry->globs[1]);
    g_free(entry);
}

static void
compile_path(KerfWorkspace *workspace, KerfRuleEntry *entry)
{
    g_autofree char *rest = NULL;
    g_autofree char *meant = kerf_glob_anchor(kerf_workspace_origin(workspace), workspace->home,
                                              entry->rule.pattern, &rest);
    g_autofree char *folder = kerf_lineage_carry(workspace->lineage, meant);
    entry->place = g_build_filename(folder, rest, NULL);
    entry->globs[0] = kerf_glob_compile(folder, rest);

    /* Paths are judged with their links resolved. But the agent can make links in the workspace,
     * and must not point an allow rule elsewhere with one. */
    if (entry->verdict == KERF_VERDICT_ALLOW && kerf_workspace_contains(workspace, folder))
        return;
    g_autoptr(KerfFileInfo) real = workspace->ops->stat(workspace, folder, TRUE, NULL);
    if (real != NULL && strcmp(real->path, folder) != 0)
        entry->globs[1] = kerf_glob_compile(real->path, rest);
}

/* `lists` have been checked. */
static void
add_entries(KerfRulebook *book, GPtrArray *entries, const char *source, const cJSON *lists)
{
    KERF_JSON_FOREACH(list, lists) {
        KERF_JSON_FOREACH(text, list) {
            KerfRuleEntry *entry = g_new0(KerfRuleEntry, 1);
            g_ptr_array_add(entries, entry);
            kerf_rule_parse(&entry->rule, text->valuestring, NULL);
            entry->verdict = kerf_verdict_parse(list->string, NULL);
            entry->source = g_strdup(source);
            KerfRuleKind kind = entry->rule.kind;
            if (kind == KERF_RULE_READ || kind == KERF_RULE_WRITE || kind == KERF_RULE_PATH)
                compile_path(book->workspace, entry);
        }
    }
}

/* Takes the rules out of a file's `object`. */
static cJSON *
take_lists(cJSON *object, const char *path, GError **error)
{
    g_autoptr(cJSON) lists = cJSON_CreateObject();
    for (cJSON *given; (given = cJSON_DetachItemFromObject(object, SETTING)) != NULL;) {
        gboolean is_blank = g_strcmp0(cJSON_GetStringValue(given), "") == 0;
        gboolean sound = is_blank || kerf_rule_lists_add(lists, given, error);
        cJSON_Delete(given);
        if (!sound) {
            g_prefix_error(error, "%s: \"" SETTING "\" has a fault. ", path);
            return NULL;
        }
    }
    return g_steal_pointer(&lists);
}

/* The user's settings warn of what they do not know. This file has nobody else to do so. */
static gboolean
holds_only_rules(const cJSON *rest, const char *path, GError **error)
{
    KERF_JSON_FOREACH(member, rest) {
        if (g_ascii_strcasecmp(member->string, "workspace") != 0)
            return kerf_fail(error, KERF_ERROR_INVALID,
                             "%s: \"%s\" is unknown. Rules belong in \"" SETTING "\".", path,
                             member->string);
    }
    return TRUE;
}

static GPtrArray *
read_entries(KerfRulebook *book, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    for (int file = 0; file < FILES; file++) {
        const char *path = book->paths[file];
        g_autoptr(cJSON) object = kerf_json_file_read(path, error);
        g_autoptr(cJSON) lists = object != NULL ? take_lists(object, path, error) : NULL;
        if (lists == NULL || (file == HERE && !holds_only_rules(object, path, error)))
            return NULL;
        add_entries(book, entries, sources[file], lists);
    }
    KERF_JSON_FOREACH(lists, book->fixed)
        add_entries(book, entries, lists->string, lists);
    return g_steal_pointer(&entries);
}

static char *
stamp_files(const KerfRulebook *book)
{
    GString *stamp = g_string_new(NULL);
    for (int file = 0; file < FILES; file++) {
        struct stat status;
        if (stat(book->paths[file], &status) == 0)
            g_string_append_printf(stamp, "%d %ju %jd %jd.%ld\n", file, (uintmax_t)status.st_ino,
                                   (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, FALSE);
}

GPtrArray *
kerf_rulebook_entries(KerfRulebook *book, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&book->lock);
    g_autofree char *earlier = book->stamp;
    book->stamp = stamp_files(book);
    if (book->entries == NULL || strcmp(earlier, book->stamp) != 0) {
        g_clear_pointer(&book->entries, g_ptr_array_unref);
        book->entries = read_entries(book, error);
    }
    return book->entries != NULL ? g_ptr_array_ref(book->entries) : NULL;
}

KerfRulebook *
kerf_rulebook_new(KerfWorkspace *workspace, const cJSON *fixed, GError **error)
{
    g_autofree char *key = kerf_workspace_key(workspace);
    g_autofree char *name = g_strconcat("rules/", key, ".json", NULL);
    KerfRulebook *book = g_new(KerfRulebook, 1);
    *book =
        (KerfRulebook){ workspace, kerf_json_copy(fixed),
                        .paths = { kerf_path_config(name), kerf_path_config("settings.json") } };
    g_mutex_init(&book->lock);
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(book, error);
    if (entries == NULL)
        g_clear_pointer(&book, kerf_rulebook_free);
    return book;
}

void
kerf_rulebook_free(KerfRulebook *book)
{
    cJSON_Delete(book->fixed);
    for (int file = 0; file < FILES; file++)
        g_free(book->paths[file]);
    g_mutex_clear(&book->lock);
    g_clear_pointer(&book->entries, g_ptr_array_unref);
    g_free(book->stamp);
    g_free(book);
}

typedef struct {
    const KerfRulebook *book;
    int file;
    const char *rule;
    KerfVerdict verdict; /* none to remove it */
} Edit;

static gboolean
make_edit(cJSON *object, gpointer data, GError **error)
{
    const Edit *edit = data;
    g_autoptr(cJSON) old = take_lists(object, edit->book->paths[edit->file], error);
    if (old == NULL)
        return FALSE;
    g_autoptr(cJSON) lists = cJSON_CreateObject();
    gboolean found = FALSE;
    for (KerfVerdict verdict = KERF_VERDICT_ALLOW; verdict <= KERF_VERDICT_DENY; verdict++) {
        g_autoptr(cJSON) list = cJSON_CreateArray();
        KERF_JSON_FOREACH(text, kerf_json_get(old, kerf_verdict_name(verdict))) {
            if (strcmp(text->valuestring, edit->rule) != 0)
                cJSON_AddItemToArray(list, kerf_json_copy(text));
            else
                found = TRUE;
        }
        if (verdict == edit->verdict)
            cJSON_AddItemToArray(list, kerf_json_string(edit->rule));
        if (list->child != NULL)
            kerf_json_set(lists, kerf_verdict_name(verdict), g_steal_pointer(&list));
    }
    if (!found && edit->verdict == KERF_VERDICT_NONE)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "\"%s\" is not among your rules for %s.",
                         edit->rule, edit->file == HERE ? "this folder" : "everywhere");
    /* For whoever looks into the folder, where files are named by a hash. */
    if (edit->file == HERE)
        kerf_json_set(object, "workspace",
                      kerf_json_string(kerf_workspace_origin(edit->book->workspace)));
    kerf_json_set(object, SETTING, g_steal_pointer(&lists));
    return TRUE;
}

gboolean
kerf_rulebook_set(KerfRulebook *book, const char *source, KerfVerdict verdict, const char *rule,
                  GError **error)
{
    int file = strcmp(source, sources[HERE]) == 0 ? HERE : EVERYWHERE;
    if (strcmp(source, sources[file]) != 0)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "Only your own saved rules can be changed here.");
    g_auto(KerfRule) parsed = { 0 };
    if (!kerf_rule_parse(&parsed, rule, error))
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&book->lock);
    g_clear_pointer(&book->entries, g_ptr_array_unref);
    return kerf_json_file_edit(book->paths[file], make_edit,
                               &(Edit){ book, file, parsed.text, verdict }, error);
}
