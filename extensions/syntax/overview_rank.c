/* Each file votes once for each name that it uses. Trees say nothing of types, so which definition
 * is meant is judged from the file's imports, its folder and how unusual the name is. */
#include "overview_rank.h"

#include <math.h>
#include <string.h>

/* A name with more definitions than this, such as `main`, tells nothing. */
enum { MAX_CANDIDATES = 40, FOCUS_VOTES = 200, FOCUS_GAIN = 20, PINNED = 1000000 };

#define ASIDE                                                                                      \
    "(?i)(^|/"                                                                                     \
    ")(_?_?(tests?|specs?|testdata|fixtures|examples?|vendor|third_party)_?_?|\\w+_tests?)/"       \
    "|(^|/)(test_[^/]*|conftest\\.py)$|[._](test|spec|min|pb|pb2)\\.\\w+$"

typedef struct {
    const SyntaxIndexed *indexed;
    const SyntaxOutline *outline;
    const char *folder; /* equal ones are the same pointer */
    const char *stem, *package;
    guint32 stem_import, package_import;
    gboolean aside;    /* a test, an example or another project's code */
    gboolean packaged; /* as in Go: its folder is the module, and others must name that */
    gboolean focused;
} File;

typedef struct {
    const File *file;
    const SyntaxSymbol *symbol;
    double votes;
    gboolean pinned;
} Target;

typedef enum { BY_NAME, BY_MEMBER, BY_MODULE, BY_PARENT } Way;

/* A use that may mean a target. */
typedef struct {
    guint32 key, target;
    Way way;
} Link;

/* Such as read_file or readFile, which two authors seldom both choose. */
static gboolean
is_compound(const char *name)
{
    for (const char *at = name + strspn(name, "_"); at[0] != '\0' && at[1] != '\0'; at++) {
        if (g_ascii_isalnum(at[0]) &&
            (at[1] == '_' ? g_ascii_isalnum(at[2])
                          : g_ascii_islower(at[0]) && g_ascii_isupper(at[1])))
            return TRUE;
    }
    return FALSE;
}

/* From 0 to 1: how likely it is that `user` means the target. */
static double
likelihood(const File *user, const Target *target, Way way)
{
    const File *home = target->file;
    if (user == home)
        return way == BY_MODULE ? 0 : 2;
    const char *name = SYNTAX_NAME(home->outline, target->symbol);
    gboolean by_stem = syntax_outline_uses(user->outline, home->stem_import);
    gboolean imported = by_stem || syntax_outline_uses(user->outline, home->package_import);
    gboolean near = user->folder == home->folder, unusual = is_compound(name);
    if (way == BY_MODULE || way == BY_PARENT)
        return imported ? 1 : way == BY_PARENT ? 0.5 : 0;
    if (way == BY_MEMBER)
        return (imported ? 0.1 : near ? 0.03 : 0) * (unusual ? 3 : 1);
    if (home->packaged)
        return near ? 0.5 : 0;
    if (syntax_outline_uses(user->outline, syntax_use_key(user->outline, SYNTAX_IMPORTED, name)))
        return imported ? 1 : 0.1;
    if (unusual || g_ascii_isupper(*name))
        return by_stem ? 1 : imported || near ? 0.5 : unusual ? 0.05 : 0;
    return by_stem ? 0.1 : near ? 0.02 : 0;
}

static void
vote(const File *user, const Link *links, guint count, Target *targets)
{
    double odds[MAX_CANDIDATES], best = 0;
    guint ties = 0;
    for (guint i = 0; i < count; i++) {
        odds[i] = likelihood(user, &targets[links[i].target], links[i].way);
        ties = odds[i] > best ? 1 : ties + (odds[i] == best);
        best = MAX(best, odds[i]);
    }
    double weight = (user->focused ? FOCUS_VOTES : user->aside ? 0.1 : 1) * best / sqrt(ties);
    for (guint i = 0; i < count; i++) {
        Target *target = &targets[links[i].target];
        if (odds[i] == best && target->file != user)
            target->votes += weight * (target->file->folder == user->folder ? 0.5 : 1);
    }
}

static int
compare_links(gconstpointer a, gconstpointer b)
{
    guint32 left = ((const Link *)a)->key, right = ((const Link *)b)->key;
    return (left > right) - (left < right);
}

static void
count_votes(const File *files, guint n_files, GArray *links, GArray *targets)
{
    g_array_sort(links, compare_links);
    const Link *all = (const Link *)links->data;
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (guint start = 0, end = 1; start < links->len; end++) {
        if (end < links->len && all[end].key == all[start].key)
            continue;
        if (end - start <= MAX_CANDIDATES)
            g_hash_table_insert(firsts, GUINT_TO_POINTER(all[start].key),
                                GUINT_TO_POINTER(start + 1));
        start = end;
    }
    for (const File *user = files; user < files + n_files; user++) {
        for (guint i = 0; i < user->outline->n_uses; i++) {
            guint32 key = user->outline->uses[i];
            guint first = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, GUINT_TO_POINTER(key)));
            guint end = first;
            while (first > 0 && end < links->len && all[end].key == key)
                end++;
            if (first > 0)
                vote(user, all + first - 1, end - first + 1, (Target *)targets->data);
        }
    }
}

static gboolean
is_private(const Target *target)
{
    const SyntaxOutline *outline = target->file->outline;
    const char *signature = SYNTAX_SIGNATURE(outline, target->symbol);
    const char *path = target->file->indexed->path, *name = SYNTAX_NAME(outline, target->symbol);
    return *name == '_' || *name == '#' || g_str_has_prefix(signature, "private ") ||
           (target->file->packaged && g_ascii_islower(*name)) ||
           (g_str_has_suffix(path, ".c") &&
            (g_str_has_prefix(signature, "static ") ||
             !syntax_symbol_is(target->symbol, "function variable")));
}

static void
add_links(GArray *links, const Target *target, guint index)
{
    const SyntaxOutline *outline = target->file->outline;
    const SyntaxSymbol *symbol = target->symbol;
    const char *owners[] = { NULL, NULL, NULL };
    Way ways[] = { BY_NAME, BY_MODULE, BY_MODULE };
    const SyntaxSymbol *parent = symbol->depth > 0 ? &outline->symbols[symbol->parent] : NULL;
    if (parent != NULL) {
        owners[1] = SYNTAX_NAME(outline, parent);
        ways[1] = BY_PARENT;
    }
    if (syntax_symbol_is(symbol, "method")) {
        owners[0] = SYNTAX_MEMBER;
        ways[0] = BY_MEMBER;
    } else if (parent == NULL) {
        owners[0] = SYNTAX_BARE;
        owners[1] = target->file->stem;
        owners[2] = target->file->package != target->file->stem ? target->file->package : NULL;
    } else if (!syntax_symbol_is(parent, "class")) {
        owners[0] = SYNTAX_BARE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(owners); i++) {
        if (owners[i] == NULL)
            continue;
        Link link = { syntax_use_key(outline, owners[i], SYNTAX_NAME(outline, symbol)), index,
                      ways[i] };
        g_array_append_val(links, link);
    }
}

static double
score(const Target *target)
{
    const SyntaxSymbol *symbol = target->symbol;
    gboolean is_entry = g_str_equal(SYNTAX_NAME(target->file->outline, symbol), "main");
    double worth = syntax_symbol_is(symbol, "class struct interface type enum") ? 1.3
                   : syntax_symbol_is(symbol, "prototype")         ? 1.05 /* so a header wins */
                   : syntax_symbol_is(symbol, "variable constant") ? 0.5
                                                                   : 1;
    worth *= (is_private(target) ? 0.3 : 1) * (target->file->aside ? 0.2 : 1);
    worth *= strstr(target->file->folder, "internal") != NULL ? 0.5 : 1;
    return target->pinned * PINNED +
           (target->file->focused ? FOCUS_GAIN : 1) * worth *
               sqrt(target->votes + (is_entry ? 2 : 0.1) + target->file->focused);
}

static int
compare_scores(gconstpointer a, gconstpointer b)
{
    double left = ((const SyntaxRanked *)a)->score, right = ((const SyntaxRanked *)b)->score;
    return (left < right) - (left > right);
}

/* Returns how often `key` was counted before. */
static guint
tally(GHashTable *counts, gconstpointer key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
    g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(count + 1));
    return count;
}

/* Each further symbol of a file or folder is worth less, so that helpers cannot fill the map. A
 * folder's second of one name, such as the body of a prototype, comes after the rest. */
static void
spread(GArray *ranked, GHashTable *files)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ranked->len; i++) {
        SyntaxRanked *each = &g_array_index(ranked, SyntaxRanked, i);
        const File *file = g_hash_table_lookup(files, each->file);
        guint32 name =
            syntax_use_key(file->outline, file->folder, SYNTAX_NAME(file->outline, each->symbol));
        gboolean repeated = each->symbol->depth == 0 && tally(names, GUINT_TO_POINTER(name)) > 0;
        if (each->score >= PINNED || file->focused)
            continue;
        each->score /= repeated ? 100
                                : (1 + 0.2 * tally(counts, file)) *
                                      sqrt(1 + 0.2 * tally(counts, file->folder));
    }
}

static File
describe(const SyntaxIndexed *indexed, GStringChunk *words, const GRegex *aside)
{
    g_autofree char *folder = g_path_get_dirname(indexed->path);
    g_autofree char *package = g_path_get_basename(folder);
    gboolean packaged = g_str_has_suffix(indexed->path, ".go");
    g_autofree char *stem = g_path_get_basename(packaged ? folder : indexed->path);
    stem[strcspn(stem, ".")] = '\0';
    return (File){
        .indexed = indexed,
        .outline = indexed->outline,
        .folder = g_string_chunk_insert_const(words, folder),
        .stem = g_string_chunk_insert_const(words, stem),
        .package = g_string_chunk_insert_const(words, package),
        .stem_import = syntax_use_key(indexed->outline, SYNTAX_IMPORTED, stem),
        .package_import = syntax_use_key(indexed->outline, SYNTAX_IMPORTED, package),
        .packaged = packaged,
        .aside = g_regex_match(aside, indexed->path, 0, NULL),
    };
}

static gboolean
focus_on(const char *wanted, File *files, guint n_files, GArray *targets)
{
    gboolean found = FALSE;
    gsize length = strlen(wanted);
    for (File *file = files; file < files + n_files; file++) {
        const char *path = file->indexed->path;
        if (strncmp(path, wanted, length) == 0 && (path[length] == '\0' || path[length] == '/'))
            found = file->focused = TRUE;
    }
    for (guint i = 0; i < targets->len; i++) {
        Target *target = &g_array_index(targets, Target, i);
        if (syntax_symbol_is_named(target->file->outline, target->symbol, wanted))
            found = target->pinned = files[target->file - files].focused = TRUE;
    }
    return found;
}

GArray *
syntax_rank(const GPtrArray *indexed, char **focus, GPtrArray *unknown)
{
    g_autoptr(GStringChunk) words = g_string_chunk_new(4096);
    g_autoptr(GRegex) aside = g_regex_new(ASIDE, G_REGEX_RAW, 0, NULL);
    g_autofree File *files = g_new(File, indexed->len + 1);
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(Target));
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    for (guint f = 0; f < indexed->len; f++) {
        files[f] = describe(indexed->pdata[f], words, aside);
        g_hash_table_insert(described, indexed->pdata[f], &files[f]);
        for (guint s = 0; s < files[f].outline->n_symbols; s++) {
            Target target = { .file = &files[f], .symbol = &files[f].outline->symbols[s] };
            if (target.symbol->local || syntax_symbol_is(target.symbol, "implementation module"))
                continue;
            add_links(links, &target, targets->len);
            g_array_append_val(targets, target);
        }
    }
    for (char **wanted = focus; *wanted != NULL; wanted++) {
        if (!focus_on(*wanted, files, indexed->len, targets))
            g_ptr_array_add(unknown, *wanted);
    }
    count_votes(files, indexed->len, links, targets);

    GArray *ranked = g_array_sized_new(FALSE, FALSE, sizeof(SyntaxRanked), targets->len);
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = &g_array_index(targets, Target, i);
        SyntaxRanked each = { target->file->indexed, target->symbol, score(target) };
        g_array_append_val(ranked, each);
    }
    g_array_sort(ranked, compare_scores);
    spread(ranked, described);
    g_array_sort(ranked, compare_scores);
    return ranked;
}
