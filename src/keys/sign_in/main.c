/* kerf-sign-in AUTHORIZE_URL KEY_URL: gets a key by OAuth with PKCE, as OpenRouter has it, and
 * prints it for kerf login. It is a program, since kerf itself links neither GIO nor libcurl. */
#include "base/error.h"
#include "base/fd.h"
#include "base/pkce.h"
#include "base/text.h"
#include "keys/callback.h"
#include "provider/fetch.h"

#include <unistd.h>

enum { TIMEOUT_S = 30 };

static char *
get_code(const char *authorize_url, const char *verifier, GError **error)
{
    g_autofree char *token = kerf_random_token(), *path = g_strdup_printf("/callback/%.22s", token);
    g_autoptr(KerfCallback) callback = kerf_callback_new(0, path, NULL, error);
    if (callback == NULL)
        return NULL;
    g_autofree char *back = g_uri_escape_string(kerf_callback_url(callback), NULL, FALSE);
    g_autofree char *challenge = kerf_pkce_challenge(verifier);
    g_autofree char *url =
        g_strconcat(authorize_url, strchr(authorize_url, '?') ? "&" : "?", "callback_url=", back,
                    "&code_challenge=", challenge, "&code_challenge_method=S256", NULL);
    g_autofree char *shown = kerf_text_visible(url, "");
    g_printerr("Sign in at\n\n%s\n\nIf your browser is on another machine, paste here the address "
               "that it ends on.\n",
               shown);
    kerf_web_page_open(url);
    g_autoptr(cJSON) answer = kerf_callback_wait(callback, STDIN_FILENO, -1, error);
    const char *code = kerf_json_get_string(answer, "code", NULL);
    if (answer != NULL && code == NULL)
        kerf_fail(error, KERF_ERROR_DENIED, "The sign-in was refused.");
    return g_strdup(code);
}

static char *
sign_in(const char *authorize_url, const char *key_url, GError **error)
{
    g_autofree char *verifier = kerf_random_token(),
                    *code = get_code(authorize_url, verifier, error);
    if (code == NULL)
        return NULL;
    g_autoptr(cJSON) request = kerf_json_object("code", kerf_json_string(code), "code_verifier",
                                                kerf_json_string(verifier), "code_challenge_method",
                                                kerf_json_string("S256"), NULL);
    g_autofree char *body = kerf_json_print(request);
    const char *const headers[] = { "Content-Type: application/json", NULL };
    g_autoptr(cJSON) answer =
        kerf_fetch_json((KerfHttpRequest){ .url = key_url,
                                           .headers = headers,
                                           .body = body,
                                           .idle_timeout_us = TIMEOUT_S * G_USEC_PER_SEC },
                        NULL, error);
    const char *key = kerf_json_get_string(answer, "key", NULL);
    if (answer != NULL && key == NULL)
        kerf_fail(error, KERF_ERROR_FAILED, "The answer holds no key.");
    if (key == NULL)
        g_prefix_error(error, "The sign-in failed. ");
    return g_strdup(key);
}

int
main(int argc, char **argv)
{
    if (argc != 3) {
        g_printerr("kerf-sign-in is for kerf login to run.\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *key = sign_in(argv[1], argv[2], &error);
    if (key != NULL)
        return !kerf_fd_write(STDOUT_FILENO, key, strlen(key));
    g_autofree char *message = kerf_text_visible(error->message, "");
    g_printerr("kerf: %s\n", message);
    return 1;
}
