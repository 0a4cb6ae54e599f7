#include "shelf.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define PROMPT_ENDING ".md"

enum { MOST_DEPTH = 6, MOST_ENTRIES = 20000, MOST_FOUND = 1000 };

typedef struct {
    Shelf *shelf;
    ShelfKind kind;
    const char *scope;
    const char *top, *real_top;
    guint entries, found;
} Walk;

Shelf *
shelf_new(KerfCall *call, const char *workspace)
{
    Shelf *shelf = g_new(Shelf, 1);
    *shelf = (Shelf){ { call, g_ptr_array_new_with_free_func(g_free) },
                      g_strdup(workspace),
                      .skills = g_ptr_array_new(),
                      .prompts = g_ptr_array_new(),
                      .found = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free),
                      .faults = g_ptr_array_new_with_free_func(g_free),
                      .shadowed = g_ptr_array_new_with_free_func(g_free),
                      .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return shelf;
}

void
shelf_free(Shelf *shelf)
{
    GPtrArray *arrays[] = { shelf->reader.own, shelf->skills, shelf->prompts,
                            shelf->found,      shelf->faults, shelf->shadowed };
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_hash_table_unref(shelf->seen);
    g_free(shelf->workspace);
    g_free(shelf);
}

void
shelf_own(Shelf *shelf, const char *folder)
{
    g_autofree char *real = reader_resolve(shelf->reader.call, folder, NULL);
    if (real != NULL && reader_is_withheld(shelf->reader.call, real))
        g_ptr_array_add(shelf->reader.own, g_steal_pointer(&real));
}

char *
shelf_spell(const Shelf *shelf, const char *path)
{
    const char *rest =
        kerf_path_is_within(path, shelf->workspace) ? path + strlen(shelf->workspace) : "";
    g_autofree char *brief = *rest == '/'             ? g_strdup(rest + 1)
                             : reader_is_remote(path) ? g_strdup(reader_bare(path))
                                                      : kerf_path_abbreviate(path);
    g_autofree char *text = kerf_text_from_bytes(brief, strlen(brief));
    return kerf_text_visible(text, "");
}

static void
note(const Walk *walk, GPtrArray *notes, const char *path, const char *why)
{
    g_autofree char *name = shelf_spell(walk->shelf, path);
    g_ptr_array_add(notes, g_strdup_printf("Skipped %s. %s", name, why));
}

static gboolean
is_skill_file(const char *name)
{
    return g_ascii_strcasecmp(name, SKILL_FILE) == 0;
}

static gboolean
is_prompt_file(const char *name)
{
    const char *ending = strrchr(name, '.');
    return ending != NULL && g_ascii_strcasecmp(ending, PROMPT_ENDING) == 0 &&
           g_ascii_strcasecmp(name, "README.md") != 0;
}

static Skill *
read_skill(const Walk *walk, const char *path, const char *real, GError **error)
{
    gboolean is_prompt = walk->kind == SHELF_PROMPTS;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *given = g_path_get_basename(is_prompt ? path : folder);
    if (is_prompt)
        *strrchr(given, '.') = '\0';
    g_autofree char *text = reader_text(&walk->shelf->reader, real, error);
    g_autoptr(Skill) skill = text != NULL ? skill_parse(text, given, is_prompt, error) : NULL;
    if (skill == NULL)
        return NULL;
    /* Or a repository could have any of the user's notes sent to the model. */
    if (kerf_path_is_within(path, walk->shelf->workspace) &&
        !kerf_path_is_within(real, walk->shelf->workspace) && !skill->described &&
        !is_skill_file(strrchr(real, '/') + 1)) {
        kerf_fail(error, KERF_ERROR_DENIED,
                  "It links to a file outside the workspace that has no description.");
        return NULL;
    }
    skill->path = g_strdup(path);
    skill->folder = g_steal_pointer(&folder);
    skill->scope = walk->scope;
    return g_steal_pointer(&skill);
}

static void
take(Walk *walk, const char *path, const char *real)
{
    Shelf *shelf = walk->shelf;
    if (g_hash_table_contains(shelf->seen, real))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Skill) skill = read_skill(walk, path, real, &error);
    walk->found++;
    if (skill == NULL) {
        note(walk, shelf->faults, path, error->message);
        return;
    }
    g_hash_table_add(shelf->seen, g_strdup(real));
    GPtrArray *kin = skill->is_prompt ? shelf->prompts : shelf->skills;
    const Skill *rival = skill_find(kin, skill->name);
    if (rival == NULL) {
        g_ptr_array_add(kin, skill);
        g_ptr_array_add(shelf->found, g_steal_pointer(&skill));
        return;
    }
    g_autofree char *other = shelf_spell(shelf, rival->path);
    g_autofree char *why = g_strdup_printf("%s is also named %s.", other, skill->name);
    note(walk, kerf_path_is_within(rival->path, walk->top) ? shelf->faults : shelf->shadowed, path,
         why);
}

static gboolean
is_spent(const Walk *walk)
{
    return walk->entries > MOST_ENTRIES || walk->found >= MOST_FOUND;
}

static char *
resolve(const Walk *walk, const char *path, GError **error)
{
    g_autofree char *real = reader_resolve(walk->shelf->reader.call, path, error);
    if (real == NULL || walk->kind != SHELF_SOURCE || kerf_path_is_within(real, walk->real_top))
        return g_steal_pointer(&real);
    kerf_fail(error, KERF_ERROR_DENIED, "It links to a place outside the source.");
    return NULL;
}

/* A skill's own subfolders may hold more skills, but what else is amiss there is not reported. */
static void
visit(Walk *walk, const char *folder, const char *real_folder, int depth, gboolean in_skill)
{
    if (!g_hash_table_add(walk->shelf->seen, g_strdup_printf("%d%s", walk->kind, real_folder)))
        return;
    KerfCall *call = walk->shelf->reader.call;
    g_autoptr(GArray) entries = depth <= MOST_DEPTH ? reader_entries(call, real_folder) : NULL;
    if (entries == NULL) {
        if (!in_skill)
            note(walk, walk->shelf->faults, folder,
                 depth > MOST_DEPTH ? "It is nested too deeply." : "It cannot be read.");
        return;
    }
    for (guint i = 0; walk->kind != SHELF_PROMPTS && i < entries->len; i++)
        in_skill |= is_skill_file(g_array_index(entries, ReaderEntry, i).name);

    for (guint i = 0; i < entries->len && !is_spent(walk); i++) {
        const char *name = g_array_index(entries, ReaderEntry, i).name;
        ReaderKind kind = g_array_index(entries, ReaderEntry, i).kind;
        walk->entries++;
        if (g_str_equal(name, "node_modules") ||
            (walk->kind == SHELF_SOURCE ? g_str_equal(name, ".git") : *name == '.'))
            continue;
        gboolean wanted = walk->kind == SHELF_PROMPTS ? is_prompt_file(name) : is_skill_file(name);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *real = g_build_filename(real_folder, name, NULL);
        g_autoptr(GError) error = NULL;
        if (kind == READER_LINK) {
            g_free(real);
            real = resolve(walk, path, &error);
        }
        if (error != NULL) {
            if (wanted || !in_skill)
                note(walk, walk->shelf->faults, path, error->message);
        } else if (wanted) {
            take(walk, path, real);
        } else if ((kind == READER_LINK ? reader_kind(call, real, TRUE) : kind) == READER_FOLDER) {
            visit(walk, path, real, depth + 1, in_skill);
        }
    }
}

void
shelf_scan(Shelf *shelf, const char *folder, ShelfKind kind, const char *scope)
{
    g_autofree char *real = reader_resolve(shelf->reader.call, folder, NULL);
    Walk walk = { shelf, kind, scope, folder, real, 0, 0 };
    if (real != NULL)
        visit(&walk, folder, real, 0, FALSE);
    if (is_spent(&walk)) {
        g_autofree char *name = shelf_spell(shelf, folder);
        g_ptr_array_add(shelf->faults,
                        g_strdup_printf("Skipped any more in %s. The search of one folder ends at "
                                        "%d skills or %d entries.",
                                        name, MOST_FOUND, MOST_ENTRIES));
    }
}

static gboolean
check_reach(const Shelf *shelf, const Skill *skill, const char *real, GError **error)
{
    g_autofree char *home = reader_resolve(shelf->reader.call, skill->folder, NULL);
    g_autofree char *main_file = reader_resolve(shelf->reader.call, skill->path, NULL);
    return (home != NULL && kerf_path_is_within(real, home)) || g_strcmp0(real, main_file) == 0 ||
           kerf_path_is_within(real, shelf->workspace) ||
           !kerf_path_is_within(skill->path, shelf->workspace) ||
           kerf_fail(error, KERF_ERROR_DENIED,
                     "It links to a place outside the skill and the workspace.");
}

char *
shelf_read(const Shelf *shelf, const Skill *skill, const char *file, GError **error)
{
    g_autofree char *path = reader_path_in(skill->folder, file, error);
    if (path == NULL)
        return NULL;
    g_autofree char *real = reader_resolve(shelf->reader.call, path, error);
    char *text = real != NULL && check_reach(shelf, skill, real, error)
                     ? reader_text(&shelf->reader, real, error)
                     : NULL;
    if (text == NULL)
        g_prefix_error(error, "Cannot read %s of the skill %s. ", file, skill->name);
    return text;
}
