/* streams.c: a model server's answer, in each wire format. The input is the format, the status and
 * the body. However it is split, the outcome is the same, and a reply can be sent back. */
#include "formats.h"
#include "fuzz.h"
#include "provider/attempt.h"

typedef struct {
    int status;
    FuzzInput body;
    gboolean split;
} Answer;

static Answer answer;

/* The linker puts this in the place of kerf_http_send. */
KerfHttpResponse *play_answer(const KerfHttpRequest *request,
                              GCancellable *cancellable) __asm__("__wrap_kerf_http_send");

KerfHttpResponse *
play_answer(const KerfHttpRequest *request, G_GNUC_UNUSED GCancellable *cancellable)
{
    g_auto(FuzzPieces) pieces = fuzz_pieces(answer.body, answer.split);
    while (fuzz_pieces_next(&pieces) && request->receive(answer.status, pieces.bytes, pieces.length,
                                                         request->data) == KERF_HTTP_MORE)
        continue;
    KerfHttpResponse response = { .status = answer.status,
                                  .retry_after_ms = -1,
                                  .should_retry = -1 };
    return g_memdup2(&response, sizeof response);
}

static void
on_delta(const char *text, const char *thinking, gpointer streamed)
{
    g_assert_true(g_utf8_validate(text, -1, NULL) && g_utf8_validate(thinking, -1, NULL));
    g_string_append(streamed, text);
}

static void
on_call(const cJSON *call, G_GNUC_UNUSED gpointer streamed)
{
    g_assert_cmpstr(kerf_json_get_string(call, "id", ""), !=, "");
}

static GString *
outcome(guint format, gboolean split)
{
    const KerfEndpoint *endpoint = fuzz_endpoint(format);
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_add(history, kerf_json_typed("user", "text", kerf_json_string("Hello"), NULL));
    g_autoptr(GString) streamed = g_string_new(NULL);
    KerfReplyListener listener = { .delta = on_delta, .call = on_call, .data = streamed };
    g_autoptr(KerfFailure) failure = NULL;
    answer.split = split;
    g_autoptr(KerfReply) reply =
        kerf_attempt(fuzz_wires[format], endpoint, "{\"a\":1}", history, &listener, NULL, &failure);
    if (reply == NULL) {
        fuzz_assert_printable(failure->cause, "");
        return g_string_new(failure->cause);
    }
    g_assert_cmpstr(streamed->str, ==, reply->text->str);
    cJSON *record = kerf_reply_record(reply, endpoint->origin, history);
    g_ptr_array_add(history, record);
    if (split) {
        fuzz_assert_json(record);
        fuzz_assert_sendable(format, history);
    }
    g_autofree char *printed = kerf_json_print(record);
    return g_string_new(printed);
}

void
fuzz_one(FuzzInput input)
{
    static const int statuses[] = { 200, 400, 200, 429, 200, 500, 200, 401, 200, 404 };
    guint format = fuzz_take_choice(&input, FUZZ_FORMATS);
    answer.status = statuses[fuzz_take_choice(&input, G_N_ELEMENTS(statuses))];
    answer.body = input;
    fuzz_assert_same(outcome(format, FALSE), outcome(format, TRUE));
}
