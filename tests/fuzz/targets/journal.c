/* journal.c: a session file, or an undo record. Whatever a session file holds, the next record to
 * be appended is read, and the history can be sent to a model. */
#include "agent/window.h"
#include "base/fd.h"
#include "base/picture.h"
#include "formats.h"
#include "fuzz.h"
#include "journal/catalog.h"
#include "journal/reader.h"
#include "workspace/record.h"

#include <sys/mman.h>

#define RECORD "fuzzed-record"
#define HELD "fuzzed-held"
#define LAST_RECORD "{\"type\":\"note\",\"text\":\"last\"}\n"

static GPtrArray *
read_records(int fd, const char *const *types, gboolean *torn)
{
    KerfReading reading = { -1, "id", types,
                            .records =
                                g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete) };
    g_assert_true(kerf_reader_read(&reading, fd, NULL));
    *torn = reading.torn;
    return reading.records;
}

static void
check_history(KerfHistory *history, guint format)
{
    g_autoptr(cJSON) points = kerf_history_points(history);
    KERF_JSON_FOREACH(point, points) {
        g_autoptr(cJSON) found =
            kerf_history_point(history, kerf_json_get_string(point, "turn", NULL));
        g_assert_nonnull(found);
    }
    g_autoptr(GPtrArray) view = kerf_window_view(history);
    for (guint i = 0; i < view->len; i++) {
        g_assert_cmpint(kerf_message_bytes(view->pdata[i]), >=, 0);
        g_free(kerf_pictures_caption(view->pdata[i]));
    }
    fuzz_assert_sendable(format, view);
}

static void
check_session(FuzzInput input, guint format)
{
    g_auto(KerfFd) fd = memfd_create("session", MFD_CLOEXEC);
    g_assert_true(kerf_fd_write(fd, input.bytes, input.length));
    gboolean torn;
    g_autoptr(GPtrArray) titled =
        read_records(fd, (const char *[]){ "header", "title", NULL }, &torn);
    const char *title = kerf_catalog_title(titled);
    g_assert_true(title == NULL || g_utf8_validate(title, -1, NULL));

    const char *appended = torn ? "\n" LAST_RECORD : LAST_RECORD;
    g_assert_true(kerf_fd_write(fd, appended, strlen(appended)));
    g_autoptr(GPtrArray) records = read_records(fd, NULL, &torn);
    g_assert_true(!torn && records->len > titled->len);
    g_assert_cmpstr(kerf_json_get_string(records->pdata[records->len - 1], "text", ""), ==, "last");

    KerfHistory *history = kerf_history_new(NULL, NULL, NULL);
    g_autoptr(cJSON) events = kerf_history_replay(history, records);
    g_autofree char *printed = kerf_json_print(events);
    g_assert_true(g_utf8_validate(printed, -1, NULL));
    check_history(history, format);
    kerf_history_free(history);
}

static void
check_image(const KerfImage *image)
{
    g_assert_true(image->kind != KERF_KIND_LINK || image->bytes != NULL);
    g_assert_true(image->bytes == NULL || (gint64)g_bytes_get_size(image->bytes) == image->size);
}

static void
check_undo_record(FuzzInput input)
{
    g_assert_true(g_file_set_contents_full(RECORD, input.bytes, input.length,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(KerfChangeset) changeset = kerf_record_read(RECORD, HELD, &error);
    g_assert_true((changeset == NULL) != (error == NULL));
    if (changeset == NULL)
        return;
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        g_assert_true(g_path_is_absolute(change->path));
        check_image(&change->before);
        check_image(&change->after);
    }
}

/* With bytes, so that writing its record does not look for the file itself. */
static void
take_image(FuzzInput *input, KerfImage *image, guint mode)
{
    FuzzInput field = fuzz_take_field(input);
    *image = (KerfImage){ KERF_KIND_FILE, mode, .bytes = g_bytes_new(field.bytes, field.length) };
}

/* A fuzzer cannot forge a hash, so it also makes records of its own: a path, before and after. */
static void
check_undo_round_trip(FuzzInput input)
{
    g_autoptr(KerfChangeset) written = kerf_changeset_new();
    while (input.length > 0) {
        FuzzInput name = fuzz_take_field(&input);
        g_autofree char *file = g_strdup_printf("/%.*s", (int)name.length, name.bytes);
        KerfChange *change = kerf_changeset_add(written, file, &(KerfImage){ 0 });
        take_image(&input, &change->before, 0644);
        take_image(&input, &change->after, 0755);
    }
    g_assert_true(kerf_record_write(RECORD, HELD, written, NULL, NULL));
    g_autoptr(KerfChangeset) read = kerf_record_read(RECORD, HELD, NULL);
    g_assert_cmpuint(kerf_changeset_size(read), ==, kerf_changeset_size(written));
    g_autoptr(GPtrArray) changes = kerf_changeset_list(written);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i],
                         *twin = kerf_changeset_find(read, change->path);
        g_assert_true(twin != NULL && kerf_image_equal(&twin->before, &change->before) &&
                      kerf_image_equal(&twin->after, &change->after));
    }
}

void
fuzz_one(FuzzInput input)
{
    guint choice = fuzz_take_choice(&input, FUZZ_FORMATS + 2);
    if (choice < FUZZ_FORMATS)
        check_session(input, choice);
    else if (choice == FUZZ_FORMATS)
        check_undo_record(input);
    else
        check_undo_round_trip(input);
}
