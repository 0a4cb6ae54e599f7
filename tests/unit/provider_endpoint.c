#include "provider/chat/chat.h"

#include <string.h>

static KerfEndpoint *
new_endpoint(const char *base_url, const char *key, GError **error)
{
    g_autoptr(cJSON) settings =
        kerf_json_object("model", kerf_json_string("m"), "base_url", kerf_json_string(base_url),
                         "api_key", kerf_json_string(key), "max_output", kerf_json_int(7), NULL);
    const KerfWire *wire = &kerf_wire_chat;
    return kerf_endpoint_new(settings, wire->style, wire->default_base_url, wire->path, error);
}

static void
test_adds_the_path(void)
{
    static const char *const cases[][2] = {
        { NULL, "https://api.openai.com/v1/chat/completions" },
        { "http://host", "http://host/chat/completions" },
        { " HTTP://host:8080/v1/\r\n", "http://host:8080/v1/chat/completions" },
        { "http://[::1]:80/a%20b", "http://[::1]:80/a%20b/chat/completions" },
        { "https://me:pw@host/v1?version=2", "https://me:pw@host/v1/chat/completions?version=2" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KerfEndpoint) endpoint = new_endpoint(cases[i][0], "key", NULL);
        g_assert_cmpstr(endpoint->url, ==, cases[i][1]);
    }
}

static void
test_shows_and_stores_no_credentials(void)
{
    g_autoptr(KerfEndpoint) endpoint = new_endpoint("https://me:pw@host/v1?key=k", NULL, NULL);
    g_assert_cmpstr(endpoint->shown_url, ==, "https://host/v1/chat/completions");
    g_assert_cmpstr(endpoint->origin, ==, "openai https://host m");
}

static void
test_needs_a_web_address_or_a_key(void)
{
    static const char *const cases[] = { NULL, "localhost:8080", "file:///tmp/v1", "http://" };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(new_endpoint(cases[i], NULL, &error));
        g_assert_nonnull(strstr(error->message, "BASE_URL"));
    }
}

static void
test_speaks_the_hosts_dialect(void)
{
    static const char *const cases[][2] = {
        { NULL, "\"stream_options\":{\"include_usage\":true},\"max_completion_tokens\":7," },
        { "https://API.mistral.ai/v1", "\"stream\":true,\"max_tokens\":7," },
        { "http://localhost/v1", "\"stream_options\":{\"include_usage\":true},\"max_tokens\":7," },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KerfEndpoint) endpoint = new_endpoint(cases[i][0], "key", NULL);
        g_autofree char *body = kerf_wire_chat.write_request(endpoint, &(KerfRequest){ 0 }, NULL);
        g_assert_nonnull(strstr(body, cases[i][1]));
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/endpoint/adds-the-path", test_adds_the_path);
    g_test_add_func("/endpoint/shows-and-stores-no-credentials",
                    test_shows_and_stores_no_credentials);
    g_test_add_func("/endpoint/needs-a-web-address-or-a-key", test_needs_a_web_address_or_a_key);
    g_test_add_func("/endpoint/speaks-the-hosts-dialect", test_speaks_the_hosts_dialect);
    return g_test_run();
}
