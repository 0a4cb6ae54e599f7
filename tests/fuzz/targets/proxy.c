/* proxy.c: a request to the sandbox's proxy, which is only read and never sent. The head that would
 * be passed on means the same, and the body ends at the same byte however it is split. */
#include "fuzz.h"
#include "sandbox/network/address.h"
#include "sandbox/network/request.h"
#include "sandbox/network/upstream.h"

static void
check_head(const KerfRequest *request)
{
    g_autofree char *head = kerf_request_format(request, "");
    g_assert_cmpstr(strstr(head, "\r\n\r\n"), ==, "\r\n\r\n");
    for (const char *at = head; (at = strpbrk(at, "\r\n")) != NULL; at += 2)
        g_assert_true(g_str_has_prefix(at, "\r\n"));

    g_autoptr(KerfRequest) again = kerf_request_parse(head, strlen(head), NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(again->host, ==, request->host);
    g_assert_cmpuint(again->port, ==, request->port);
    g_assert_true(again->body.state == request->body.state &&
                  again->body.left == request->body.left);
    g_autofree char *same = kerf_request_format(again, "");
    g_assert_cmpstr(same, ==, head);
    g_assert_cmpuint(strspn(request->host, G_CSET_a_2_z G_CSET_DIGITS "-_.:"), ==,
                     strlen(request->host));
}

static gssize
body_length(KerfBody body, FuzzInput input, gboolean split)
{
    gssize length = 0;
    g_auto(FuzzPieces) pieces = fuzz_pieces(input, split);
    while (fuzz_pieces_next(&pieces)) {
        gssize taken = kerf_body_take(&body, pieces.bytes, pieces.length);
        if (taken < 0)
            return -1;
        g_assert_true(taken == (gssize)pieces.length || body.state == KERF_BODY_ENDED);
        length += taken;
    }
    return length;
}

/* Whatever the chunks hold, the request after them is not a part of the body. */
static void
check_chunks(FuzzInput input)
{
    g_autoptr(GString) sent = g_string_new(NULL);
    for (FuzzInput chunk; (chunk = fuzz_take_field(&input)).length > 0;) {
        g_string_append_printf(sent, "%zx\r\n", chunk.length);
        g_string_append(g_string_append_len(sent, chunk.bytes, chunk.length), "\r\n");
    }
    gsize length = g_string_append(sent, "0\r\n\r\n")->len;
    g_string_append(sent, "GET / HTTP/1.1\r\n\r\n");
    KerfBody body = { .state = KERF_BODY_CHUNKED };
    g_assert_cmpint(body_length(body, (FuzzInput){ sent->str, sent->len }, TRUE), ==, length);
}

void
fuzz_one(FuzzInput input)
{
    check_chunks(input);
    FuzzInput field = fuzz_take_field(&input);
    g_autofree char *head = g_memdup2(field.length > 0 ? field.bytes : "\n", MAX(field.length, 1));
    g_autoptr(GError) error = NULL;
    g_autoptr(KerfRequest) request = kerf_request_parse(head, field.length, &error);
    if (request == NULL) {
        fuzz_assert_printable(error->message, "");
        return;
    }
    check_head(request);
    gssize length = body_length(request->body, input, FALSE);
    g_assert_cmpint(body_length(request->body, input, TRUE), ==, length);
    if (request->body.state == KERF_BODY_COUNTED)
        g_assert_cmpint(length, ==, MIN(request->body.left, input.length));

    g_autofree char *no_proxy = fuzz_take_text(&input);
    kerf_upstream_is_exempt(no_proxy, request->host, request->port);
}
