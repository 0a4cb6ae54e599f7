#include "list.h"

#include "../console.h"
#include "base/error.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "child.h"

enum { LIST_MB = 16, MOST_TASKS = 10000, KEY_LENGTH = 16, KEY_IN_NAME = 8, SLUG_LENGTH = 32 };

#define NAME_PATTERN "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\\z"

typedef struct {
    const char *prompt;
    cJSON *tasks;
    GHashTable *repeats; /* how often each task has come */
    GHashTable *names;   /* in lower case, to their lines */
} Reader;

static void
name_line(GError **error, const char *path, gint64 line)
{
    g_prefix_error(error, "%s, line %d: ", g_str_equal(path, "-") ? "Standard input" : path,
                   (int)line);
}

static gboolean
read_members(cJSON *task, const char *line, GError **error)
{
    g_autoptr(cJSON) given = kerf_json_parse(line, -1, error);
    if (given == NULL) {
        g_prefix_error(error, "A line that starts with { must be one whole object. It is ");
        return FALSE;
    }
    KERF_JSON_FOREACH(member, given) {
        g_autofree char *name = g_strstrip(g_ascii_strdown(member->string, -1));
        if (!g_strv_contains(KERF_ARGV("prompt", "repository", "branch", "name"), name))
            return kerf_fail(error, KERF_ERROR_INVALID,
                             "A task has a prompt, repository, branch and name, but no \"%s\".",
                             member->string);
        if (cJSON_IsNull(member))
            continue;
        if (!cJSON_IsString(member) || kerf_json_get(task, name) != NULL)
            return kerf_fail(error, KERF_ERROR_INVALID, "Give \"%s\" once, as a string.", name);
        if (*g_strstrip(member->valuestring) != '\0')
            kerf_json_set(task, name, kerf_json_string(member->valuestring));
    }
    return TRUE;
}

static gboolean
looks_like_repository(const char *line)
{
    g_autofree char *folder = kerf_path_expand(line);
    g_autofree char *store = g_build_filename(folder, ".git", NULL);
    return g_file_test(store, G_FILE_TEST_EXISTS) ||
           (strchr(line, ' ') == NULL && g_regex_match_simple("^(\\w+://|git@)", line, 0, 0));
}

static gboolean
read_line(cJSON *task, const char *line, gboolean lists_repositories, GError **error)
{
    if (*line == '{')
        return read_members(task, line, error);
    if (*line == '[' && strchr("{\"", line[1 + strspn(line + 1, " \t")]) != NULL)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "This is a JSON array. Write one task a line, as jq -c '.[]' does.");
    if (!lists_repositories && looks_like_repository(line))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "This is a repository, not a prompt. Give the prompt after the list.");
    kerf_json_set(task, lists_repositories ? "repository" : "prompt", kerf_json_string(line));
    return TRUE;
}

/* As for git, a colon before any slash makes an address, unless there is such a folder. */
static gboolean
settle_repository(cJSON *task, GError **error)
{
    const char *given = kerf_json_get_string(task, "repository", ".");
    g_autofree char *expanded = kerf_path_expand(given);
    if (given[strcspn(given, ":/")] != ':' || g_file_test(expanded, G_FILE_TEST_IS_DIR)) {
        g_autofree char *absolute = g_canonicalize_filename(expanded, NULL);
        kerf_json_set(task, "repository", kerf_json_string(absolute));
    } else if (g_regex_match_simple("^\\w+://[^/@]*:[^/]*@", given, 0, 0)) {
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "Other users could see the password in this address. Leave it to git's "
                         "credential helper.");
    }
    return TRUE;
}

/* A task that is listed twice runs twice. */
static char *
make_key(Reader *reader, const cJSON *task)
{
    g_autoptr(cJSON) asked = kerf_json_pick(task, "prompt", "repository", "branch", "name", NULL);
    char *printed = kerf_json_print(asked);
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(reader->repeats, printed));
    g_autofree char *counted = g_strdup_printf("%u %s", earlier, printed);
    g_hash_table_replace(reader->repeats, printed, GUINT_TO_POINTER(earlier + 1));
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, counted, -1);
    return g_strndup(hash, KEY_LENGTH);
}

static cJSON *
make_name(const char *subject, const char *key)
{
    g_autofree char *start = kerf_text_headline(subject, SLUG_LENGTH);
    g_autofree char *ascii = g_str_to_ascii(start, "C");
    g_autofree char *slug = kerf_text_slug(ascii, "task");
    return kerf_json_printf("%s-%.*s", slug, KEY_IN_NAME, key);
}

static gboolean
settle_name(Reader *reader, cJSON *task, int number, const char *subject, GError **error)
{
    g_autofree char *key = make_key(reader, task);
    kerf_json_set(task, "key", kerf_json_string(key));
    const char *given = kerf_json_get_string(task, "name", NULL);
    if (given == NULL)
        kerf_json_set(task, "name", make_name(subject, key));
    else if (!g_regex_match_simple(NAME_PATTERN, given, 0, 0))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "A name has up to 64 letters, digits, - and _, and starts with a letter "
                         "or digit.");
    g_autofree char *name = g_ascii_strdown(kerf_json_get_string(task, "name", ""), -1);
    int rival = GPOINTER_TO_INT(g_hash_table_lookup(reader->names, name));
    if (rival != 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "Line %d has the name %s too.", rival, name);
    return g_hash_table_insert(reader->names, g_steal_pointer(&name), GINT_TO_POINTER(number));
}

/* A blank line, a comment, or the fence around a list that came from a chat. */
static gboolean
is_no_task(const char *line)
{
    return *line == '\0' || *line == '#' || g_str_has_prefix(line, "// ") ||
           (*line == '`' && g_regex_match_simple("^```\\w*$", line, 0, 0));
}

static gboolean
add_task(Reader *reader, const char *bytes, gsize length, int number, GError **error)
{
    if (!g_utf8_validate_len(bytes, length, NULL))
        return kerf_fail(error, KERF_ERROR_INVALID, "This is not UTF-8 text. Save it as that.");
    gsize bom = kerf_text_bom_length(bytes, length);
    g_autofree char *line = g_strstrip(g_strndup(bytes + bom, length - bom));
    if (is_no_task(line))
        return TRUE;
    if (g_hash_table_size(reader->names) == MOST_TASKS)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "A list has at most %d tasks.", MOST_TASKS);

    cJSON *task = kerf_json_object("line", kerf_json_int(number), NULL);
    cJSON_AddItemToArray(reader->tasks, task);
    if (!read_line(task, line, reader->prompt != NULL, error) || !settle_repository(task, error))
        return FALSE;
    const char *own = kerf_json_get_string(task, "prompt", NULL);
    if (own == NULL && reader->prompt == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "This task has no prompt. Give it one, or one for all after the list.");
    if (own == NULL)
        kerf_json_set(task, "prompt", kerf_json_string(reader->prompt));
    g_autofree char *place = g_path_get_basename(kerf_json_get_string(task, "repository", ""));
    return settle_name(reader, task, number, own != NULL ? own : place, error);
}

cJSON *
kerf_batch_list_read(const char *path, const char *prompt, GError **error)
{
    gsize length = 0;
    gboolean piped = g_str_equal(path, "-");
    g_autofree char *text = piped ? kerf_console_argument((char *[]){ "-", NULL }, LIST_MB, error)
                                  : kerf_file_read(path, LIST_MB, &length, error);
    if (text == NULL)
        return NULL;
    g_autoptr(cJSON) tasks = cJSON_CreateArray();
    g_autoptr(GHashTable) repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = { prompt, tasks, repeats, names };
    const char *end = text + (piped ? strlen(text) : length);
    int number = 1;
    for (const char *line = text, *at = text; at <= end; at++) {
        if (at < end && *at != '\n' && (*at != '\r' || at[1] == '\n'))
            continue;
        if (!add_task(&reader, line, at - line, number, error)) {
            name_line(error, path, number);
            return NULL;
        }
        line = at + 1;
        number++;
    }
    if (kerf_json_first(tasks) != NULL)
        return g_steal_pointer(&tasks);
    kerf_fail(error, KERF_ERROR_INVALID, "%s has no task.", piped ? "Standard input" : path);
    return NULL;
}

/* {commit, subfolder, shallow?} */
static cJSON *
find_start(const char *folder, const char *branch, GError **error)
{
    g_autofree char *places =
        kerf_child_capture(KERF_ARGV("git", "-C", folder, "rev-parse", "--path-format=absolute",
                                     "--git-path", "shallow", "--show-prefix"),
                           error);
    if (places == NULL) {
        g_prefix_error(error, "Cannot use %s: ", folder);
        return NULL;
    }
    g_autofree char *wanted = g_strconcat(branch, "^{commit}", NULL);
    g_autofree char *commit = kerf_child_capture(
        KERF_ARGV("git", "-C", folder, "rev-parse", "--verify", "--end-of-options", wanted), NULL);
    if (commit == NULL || !g_ascii_isxdigit(*commit)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s has no commit at %s.", folder, branch);
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(places, "\n", 2);
    g_autofree char *shallow = kerf_file_read(lines[0], LIST_MB, NULL, NULL);
    return kerf_json_object("commit", kerf_json_string(commit), "subfolder",
                            kerf_json_string(lines[1]), "shallow", kerf_json_string(shallow), NULL);
}

gboolean
kerf_batch_list_pin(GPtrArray *tasks, const char *path, GError **error)
{
    g_autoptr(GHashTable) starts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    for (guint i = 0; i < tasks->len; i++) {
        cJSON *task = tasks->pdata[i];
        const char *folder = kerf_json_get_string(task, "repository", "");
        const char *branch = kerf_json_get_string(task, "branch", "HEAD");
        if (!g_path_is_absolute(folder))
            continue;
        g_autofree char *both = g_strdup_printf("%zu %s%s", strlen(folder), folder, branch);
        cJSON *start = g_hash_table_lookup(starts, both);
        if (start == NULL && (start = find_start(folder, branch, error)) != NULL)
            g_hash_table_insert(starts, g_steal_pointer(&both), start);
        if (start == NULL) {
            name_line(error, path, kerf_json_get_int(task, "line", 0));
            return FALSE;
        }
        KERF_JSON_FOREACH(member, start)
            kerf_json_set(task, member->string, kerf_json_copy(member));
    }
    return TRUE;
}
