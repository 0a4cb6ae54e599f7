/* Excerpts and listings, against plain versions of them, on a workspace held in memory. */
#include "workspace/excerpt.h"
#include "workspace/listing.h"

#include <string.h>

enum { SEED = 3, LONGEST_LINE = 2000, LARGEST_EXCERPT = 1 << 20 };

typedef struct {
    KerfWorkspace workspace;
    GRand *random;
    GString *file;
    GPtrArray *names;
} Fake;

static gboolean
read_in_pieces(KerfWorkspace *workspace, const char *path G_GNUC_UNUSED, gint64 offset,
               KerfBytesFunc sink, gpointer data, GCancellable *cancellable G_GNUC_UNUSED,
               GError **error G_GNUC_UNUSED)
{
    Fake *fake = (Fake *)workspace;
    for (gsize at = offset, length; at < fake->file->len; at += length) {
        length = g_rand_int_range(fake->random, 3, 5000);
        length = MIN(length, fake->file->len - at);
        if (!sink(1, fake->file->str + at, length, data))
            break;
    }
    return TRUE;
}

static gboolean
scan(KerfWorkspace *workspace, const char *path G_GNUC_UNUSED, KerfEntryFunc visit, gpointer data,
     GError **error G_GNUC_UNUSED)
{
    const GPtrArray *names = ((Fake *)workspace)->names;
    for (guint i = 0; i < names->len; i++)
        visit(names->pdata[i], i % 5 == 0 ? KERF_KIND_FOLDER : KERF_KIND_FILE, data);
    return TRUE;
}

static const KerfWorkspaceOps ops = { .read = read_in_pieces, .scan = scan };

static char *
random_line(GRand *random, int number)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%d", number);
    for (int n = g_rand_int_range(random, 0, number % 3 == 0 ? 1500 : 40); n > 0; n--)
        g_string_append(line, g_rand_boolean(random) ? "a" : "€");
    return g_string_free(line, FALSE);
}

static void
check_excerpt(const cJSON *excerpt, const GPtrArray *lines, guint wanted)
{
    const char *text = kerf_json_get_string(excerpt, "text", "");
    g_assert_cmpuint(strlen(text), <, LARGEST_EXCERPT);
    guint number = kerf_json_get_int(excerpt, "first", 0);
    g_assert_cmpuint(number, <=, MIN(wanted, lines->len));
    for (const char *end; (end = strchr(text, '\n')) != NULL; text = end + 1, number++) {
        const char *line = lines->pdata[number - 1];
        gsize length = end - text;
        if (strlen(line) < LONGEST_LINE)
            g_assert_cmpmem(text, length, line, strlen(line));
        else
            g_assert_cmpmem(text, length - strlen("…"), line, length - strlen("…"));
    }
    g_assert_cmpuint(number, >, MIN(wanted, lines->len));
    g_assert_true(number > lines->len || kerf_json_get_bool(excerpt, "more", FALSE));
}

static void
test_excerpt(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 12; round++) {
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GString) file = g_string_new(round % 3 == 0 ? "\uFEFF" : "");
        int count = g_rand_int_range(random, 1, round < 6 ? 10 : 3000);
        for (int number = 1; number <= count; number++) {
            g_ptr_array_add(lines, random_line(random, number));
            g_string_append(file, lines->pdata[number - 1]);
            if (number < count || g_rand_boolean(random))
                g_string_append(file, round % 2 == 0 ? "\r\n" : "\n");
        }
        Fake fake = { { .ops = &ops }, random, .file = file };
        for (int trial = 0; trial < 5; trial++) {
            int wanted = g_rand_int_range(random, 1, count + count / 4 + 2);
            g_autoptr(cJSON) excerpt = kerf_excerpt_read(&fake.workspace, "", wanted, NULL, NULL);
            check_excerpt(excerpt, lines, wanted);
        }
    }
}

static void
test_listing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint count = 0; count < 200; count++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        while (names->len < count)
            g_ptr_array_add(names, g_strdup_printf("f%u", g_rand_int(random) % 10000));
        Fake fake = { { .ops = &ops }, .names = names };
        guint limit = g_rand_int_range(random, 1, 40), shown = MIN(limit, count);
        g_autoptr(cJSON) whole = kerf_listing_read(&fake.workspace, "", 1000, NULL);
        g_autoptr(cJSON) start = kerf_listing_read(&fake.workspace, "", limit, NULL);
        g_assert_cmpint(kerf_json_get_int(start, "more", -1), ==, count - shown);
        g_assert_cmpint(cJSON_GetArraySize(kerf_json_get(start, "entries")), ==, shown);
        const cJSON *expected = kerf_json_first(kerf_json_get(whole, "entries"));
        KERF_JSON_FOREACH(entry, kerf_json_get(start, "entries")) {
            g_assert_true(cJSON_Compare(entry, expected, TRUE));
            expected = expected->next;
        }
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/excerpt/holds-the-wanted-line", test_excerpt);
    g_test_add_func("/listing/a-limit-keeps-the-first", test_listing);
    return g_test_run();
}
