/* Seeded random answers to random changes. The files are built from pieces, so what any choice of
 * hunks must give is known without a diff. */
#include "permission/revision.h"

#include <string.h>

enum { ROUNDS = 400, SEED = 31, MOST_HUNKS = 6, LINES_BETWEEN_HUNKS = 7 };

static const KerfWorkspace workspace = { .root = "/w" };
static const KerfImage nothing = { 0 }, folder = { KERF_KIND_FOLDER, .mode = 0755 };

static KerfImage
file_of(const char *text, guint mode)
{
    return (KerfImage){ KERF_KIND_FILE, mode, .bytes = g_bytes_new(text, strlen(text)) };
}

static KerfChange *
propose(KerfChangeset *changeset, const char *path, KerfImage before, KerfImage after)
{
    KerfChange *change = kerf_changeset_add(changeset, path, &before);
    kerf_image_copy(&change->after, &after);
    kerf_image_clear(&before);
    kerf_image_clear(&after);
    return change;
}

static void
assert_holds(const KerfChangeset *changeset, const char *path, KerfImage expected)
{
    g_assert_true(kerf_image_equal(&kerf_changeset_find(changeset, path)->after, &expected));
    kerf_image_clear(&expected);
}

/* No two lines are alike, so there is only one diff. */
static char *
random_lines(GRand *rand, int count)
{
    static const char *const texts[] = { "", "caf\xE9", "café", "\\xE9", "\xEF\xBB\xBF", "\r-" };
    static int serial;
    GString *text = g_string_new(NULL);
    while (count-- > 0)
        g_string_append_printf(text, "%s%d%s",
                               texts[g_rand_int_range(rand, 0, G_N_ELEMENTS(texts))], serial++,
                               g_rand_boolean(rand) ? "\r\n" : "\n");
    return g_string_free(text, FALSE);
}

typedef struct {
    GString *before, *after, *chosen;
    cJSON *take;
    int n_hunks;
} Case;

static void
add_context(Case *test, GRand *rand, int count)
{
    g_autofree char *lines = random_lines(rand, count);
    g_string_append(test->before, lines);
    g_string_append(test->after, lines);
    g_string_append(test->chosen, lines);
}

static void
add_hunk(Case *test, GRand *rand, gboolean ends_file)
{
    int removed = g_rand_int_range(rand, 0, 3);
    g_autofree char *old = random_lines(rand, removed);
    g_autofree char *new = random_lines(rand, g_rand_int_range(rand, removed == 0, 4));
    char *sides[] = { old, new };
    for (gsize i = 0; ends_file && i < G_N_ELEMENTS(sides); i++) {
        if (*sides[i] != '\0' && g_rand_boolean(rand))
            sides[i][strlen(sides[i]) - 1] = '\0';
    }
    gboolean taken = g_rand_boolean(rand);
    g_string_append(test->before, old);
    g_string_append(test->after, new);
    g_string_append(test->chosen, taken ? new : old);
    if (taken)
        cJSON_AddItemToArray(test->take, kerf_json_object("file", kerf_json_int(0), "hunk",
                                                          kerf_json_int(test->n_hunks), NULL));
    test->n_hunks++;
}

static void
assert_report_is_true(const char *report, const Case *test)
{
    gboolean taken[MOST_HUNKS] = { 0 };
    KERF_JSON_FOREACH(part, test->take)
        taken[kerf_json_get_int(part, "hunk", 0)] = TRUE;
    g_assert_true(g_utf8_validate(report, -1, NULL));
    for (int i = 0; kerf_json_first(test->take) != NULL && i < test->n_hunks; i++) {
        g_autofree char *line = g_strdup_printf(
            "\n%s: hunk %d of %d in f\n", taken[i] ? "Applied" : "Left out", i + 1, test->n_hunks);
        g_assert_nonnull(strstr(report, line));
    }
}

static void
test_exactly_the_chosen_hunks_are_applied(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
        g_autoptr(GString) chosen = g_string_new(NULL);
        Case test = { before, after, chosen, cJSON_CreateArray(), 0 };
        g_autoptr(cJSON) answer = kerf_json_object("take", test.take, NULL);
        add_context(&test, rand, g_rand_int_range(rand, 0, 2) * g_rand_int_range(rand, 1, 6));
        for (int left = g_rand_int_range(rand, 0, MOST_HUNKS); left >= 0; left--) {
            gboolean ends_file = left == 0 && g_rand_boolean(rand);
            add_hunk(&test, rand, ends_file);
            add_context(&test, rand, ends_file ? 0 : LINES_BETWEEN_HUNKS);
        }

        g_autoptr(KerfChangeset) proposed = kerf_changeset_new();
        propose(proposed, "/w/f", file_of(before->str, 0644), file_of(after->str, 0644));
        g_auto(KerfRevision) revision = { 0 };
        g_assert_true(kerf_revision_read(&revision, &workspace, proposed, answer, NULL));
        if (cJSON_GetArraySize(test.take) == test.n_hunks) {
            g_assert_null(revision.changeset);
            continue;
        }
        assert_holds(revision.changeset, "/w/f", file_of(chosen->str, 0644));
        assert_report_is_true(revision.report, &test);
    }
}

/* Its diffs: 0 gone/f is deleted, 1 made/f is added, 2 old is renamed and edited. */
static KerfChangeset *
mixed_changes(void)
{
    KerfChangeset *changes = kerf_changeset_new();
    propose(changes, "/w/gone", folder, nothing);
    propose(changes, "/w/gone/f", file_of("g\n", 0644), nothing);
    propose(changes, "/w/made", nothing, folder);
    propose(changes, "/w/made/f", nothing, file_of("m\n", 0644));
    propose(changes, "/w/old", file_of("1\n", 0755), nothing);
    propose(changes, "/w/new", nothing, file_of("2\n", 0755))->moved_from = g_strdup("/w/old");
    return changes;
}

static gboolean
revise(KerfRevision *revision, const KerfChangeset *proposed, const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(cJSON) answer = kerf_json_parse(json, -1, NULL);
    return kerf_revision_read(revision, &workspace, proposed, answer, error);
}

static void
test_every_choice_of_parts_keeps_folders_and_renames_whole(void)
{
    const char *parts[] = { "{'file':0}", "{'file':1}", "{'file':2}", "{'file':2,'hunk':0}" };
    g_autoptr(KerfChangeset) proposed = mixed_changes();
    for (int choice = 1; choice < 15; choice++) {
        g_autoptr(GString) answer = g_string_new("{'take':[");
        for (int part = 0; part < 4; part++) {
            if (choice & 1 << part)
                g_string_append_printf(answer, "%s,", parts[part]);
        }
        g_string_append(g_string_truncate(answer, answer->len - 1), "]}");
        g_auto(KerfRevision) revision = { 0 };
        g_assert_true(revise(&revision, proposed, answer->str, NULL));
        const KerfChangeset *result = revision.changeset;
        assert_holds(result, "/w/gone", choice & 1 ? nothing : folder);
        assert_holds(result, "/w/gone/f", choice & 1 ? nothing : file_of("g\n", 0644));
        assert_holds(result, "/w/made", choice & 2 ? folder : nothing);
        assert_holds(result, "/w/made/f", choice & 2 ? file_of("m\n", 0644) : nothing);
        assert_holds(result, choice & 4 ? "/w/old" : "/w/new", nothing);
        assert_holds(result, choice & 4 ? "/w/new" : "/w/old",
                     file_of(choice & 8 ? "2\n" : "1\n", 0755));
    }
}

static void
test_an_amendment_is_written_and_reported(void)
{
    g_autoptr(KerfChangeset) proposed = mixed_changes();
    g_auto(KerfRevision) revision = { 0 };
    g_assert_true(revise(&revision, proposed, "{'amend':{'made/f':'6Q0K'},'reason':'So.'}", NULL));
    assert_holds(revision.changeset, "/w/made/f", file_of("\xE9\r\n", 0644));
    assert_holds(revision.changeset, "/w/new", file_of("2\n", 0755));
    g_assert_nonnull(strstr(revision.report, "The user said: So.\n"));
    g_assert_nonnull(strstr(revision.report, "\n-m\n+\\xE9\r\n"));
}

static void
test_a_bad_answer_is_refused_with_its_cause(void)
{
    const char *cases[][2] = {
        { "{'take':1}", "not a list" },
        { "{'take':[{'file':3}]}", "no part of the change" },
        { "{'take':[{'file':1,'hunk':0}]}", "no part of the change" },
        { "{'take':[{'file':2,'hunk':-1}]}", "no part of the change" },
        { "{'take':['f']}", "no part of the change" },
        { "{'amend':[]}", "not an object" },
        { "{'amend':{'elsewhere':''}}", "writes no file" },
        { "{'amend':{'gone/f':''}}", "writes no file" },
        { "{'amend':{'new':'a b'}}", "not base64" },
        { "{'amend':{'new':1}}", "not base64" },
    };
    g_autoptr(KerfChangeset) proposed = mixed_changes();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(KerfRevision) revision = { 0 };
        g_autoptr(GError) error = NULL;
        g_assert_false(revise(&revision, proposed, cases[i][0], &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void
test_a_file_that_stays_cannot_become_a_folder(void)
{
    g_autoptr(KerfChangeset) proposed = kerf_changeset_new();
    propose(proposed, "/w/a", file_of("a\n", 0644), folder);
    propose(proposed, "/w/a/b", nothing, file_of("b\n", 0644));
    g_auto(KerfRevision) revision = { 0 };
    g_autoptr(GError) error = NULL;
    g_assert_false(revise(&revision, proposed, "{'take':[{'file':2}]}", &error));
    g_assert_nonnull(strstr(error->message, "a cannot be both"));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/revision/hunks", test_exactly_the_chosen_hunks_are_applied);
    g_test_add_func("/revision/parts", test_every_choice_of_parts_keeps_folders_and_renames_whole);
    g_test_add_func("/revision/amendment", test_an_amendment_is_written_and_reported);
    g_test_add_func("/revision/bad-answer", test_a_bad_answer_is_refused_with_its_cause);
    g_test_add_func("/revision/entangled", test_a_file_that_stays_cannot_become_a_folder);
    return g_test_run();
}
