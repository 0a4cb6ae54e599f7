#include "provider/failure.h"

#include "base/text.h"

#include <string.h>

enum { MAX_QUOTE = 300, SHORTEST_SECRET = 4 };

/* Vendors agree on no codes for these, so they are known by their words, in lower case. */
static const char *const overflow_signs[] = {
    "context_length_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "prompt too long",
    "input token count",
    "maximum context length",
    "reduce the length",
    "exceed_context_size_error",
    "exceeds the available context size",
    "than the context length",
    "exceeds the context length",
    "model_context_window_exceeded",
    NULL,
};
static const char *const quota_signs[] = {
    "insufficient_quota",
    "spend_limit_reached",
    "insufficient balance",
    "insufficient credits",
    "credit balance is too low",
    "check your plan and billing",
    NULL,
};
static const char *const busy_signs[] = {
    "overloaded", "rate_limit", "rate limit", "resource_exhausted", "server busy", NULL,
};
static const char *const key_signs[] = {
    "invalid_api_key", "authentication_error", "api key not valid", "incorrect api key", NULL,
};
static const char *const model_signs[] = {
    "model_not_found", "invalid model",   "not a valid model",
    "unknown model",   "model not exist", NULL,
};
/* In turn llama.cpp, Ollama and Groq. */
static const char *const misspoken_signs[] = {
    "failed to parse input at pos",
    "error parsing tool call",
    "tool_use_failed",
    NULL,
};

/* What a server said of a failure. */
typedef struct {
    int status;  /* 0 if it is not known */
    char *lower; /* all of it */
    char *quote; /* " (401: Wrong key)" */
    gboolean is_page;
} Complaint;

KerfFailure *
kerf_failure_new(gboolean retryable, const char *advice, const char *format, ...)
{
    KerfFailure *failure = g_new0(KerfFailure, 1);
    va_list args;
    va_start(args, format);
    failure->cause = g_strdup_vprintf(format, args);
    va_end(args);
    failure->code = KERF_ERROR_FAILED;
    failure->advice = advice;
    failure->retryable = retryable;
    failure->retry_after_ms = -1;
    return failure;
}

void
kerf_failure_to_error(const KerfFailure *failure, GError **error)
{
    if (failure->advice != NULL)
        kerf_fail(error, failure->code, "%s; %s.", failure->cause, failure->advice);
    else
        kerf_fail(error, failure->code, "%s.", failure->cause);
}

void
kerf_failure_free(KerfFailure *failure)
{
    g_free(failure->cause);
    g_free(failure);
}

/* Foreign words, fit to stand in a sentence. Servers do echo the key that they refuse. */
static char *
clean(const KerfEndpoint *endpoint, const char *words)
{
    g_autoptr(GString) text = g_string_new(words);
    g_string_truncate(text, 64 << 10);
    for (char **secret = endpoint->secrets; *secret != NULL; secret++) {
        if (strlen(*secret) >= SHORTEST_SECRET)
            g_string_replace(text, *secret, "[key]", 0);
    }
    g_autofree char *visible = kerf_text_visible(g_strdelimit(text->str, "\r\n\t", ' '), "");
    char *line = g_strchomp(kerf_text_headline(visible, MAX_QUOTE));
    if (g_str_has_suffix(line, "."))
        line[strlen(line) - 1] = '\0';
    return line;
}

static gboolean
is_page(const char *body)
{
    body += kerf_text_bom_length(body, strlen(body));
    return body[strspn(body, " \t\r\n")] == '<';
}

static char *
page_title(const char *page)
{
    const char *title = strcasestr(page, "<title>");
    title = title != NULL ? title + strlen("<title>") : "";
    return g_strndup(title, strcspn(title, "<"));
}

/* The message in any of the shapes that servers use, or else the whole of `value`. */
static char *
find_message(const cJSON *value)
{
    static const char *const keys[] = { "error", "message", "detail" };
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    if (cJSON_IsArray(value) && value->child != NULL)
        return find_message(value->child);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *inner = kerf_json_get(value, keys[i]);
        if (cJSON_IsString(inner) || kerf_json_first(inner) != NULL)
            return find_message(inner);
    }
    return kerf_json_print(value);
}

static Complaint
read_complaint(const KerfEndpoint *endpoint, int status, const char *body)
{
    Complaint complaint = { .status = status, .is_page = is_page(body) };
    g_autoptr(cJSON) value = kerf_json_parse(body, -1, NULL);
    g_autofree char *words = value != NULL       ? find_message(value)
                             : complaint.is_page ? page_title(body)
                                                 : g_strdup(body);
    g_autofree char *line = clean(endpoint, words);
    complaint.lower = g_ascii_strdown(complaint.is_page ? "" : body, -1);
    if (status == 0)
        complaint.quote = *line != '\0' ? g_strdup_printf(" (%s)", line) : g_strdup("");
    else
        complaint.quote = g_strdup_printf(" (%d%s%s)", status, *line != '\0' ? ": " : "", line);
    return complaint;
}

static void
clear_complaint(Complaint *complaint)
{
    g_free(complaint->lower);
    g_free(complaint->quote);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Complaint, clear_complaint)

static gboolean
says(const Complaint *complaint, const char *const *signs)
{
    while (*signs != NULL && strstr(complaint->lower, *signs) == NULL)
        signs++;
    return *signs != NULL;
}

static gboolean
is_passing(const Complaint *complaint)
{
    int status = complaint->status;
    if (status == 0)
        return strstr(complaint->lower, "invalid_request") == NULL;
    return status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501);
}

static KerfFailure *
lasting(KerfError code, const char *cause, const Complaint *complaint, const char *advice)
{
    KerfFailure *failure = kerf_failure_new(FALSE, advice, "%s%s", cause, complaint->quote);
    failure->code = code;
    return failure;
}

/* A failure that no other try can mend, whatever the status and headers suggest; or NULL. */
static KerfFailure *
explain_lasting(const KerfEndpoint *endpoint, const Complaint *complaint)
{
    int status = complaint->status;
    /* First, since it quotes the model, which may have written any of the other signs. */
    if (says(complaint, misspoken_signs))
        return lasting(KERF_ERROR_MISSPOKEN, "The server cannot read the model's tool call",
                       complaint, "try a model that is better at tools");
    /* Google words its per-minute limits like a spent quota, but says when to come back. */
    if (status == 402 ||
        (says(complaint, quota_signs) && strstr(complaint->lower, "retrydelay") == NULL)) {
        return lasting(KERF_ERROR_DENIED, "The account's quota or credit is spent", complaint,
                       "add to it, or set another API_KEY");
    }
    /* Groq's. The budget counts the output that is asked for, and no wait makes this one fit. */
    if (status == 413 && strstr(complaint->lower, "per minute") != NULL) {
        return lasting(KERF_ERROR_BUSY, "The request is larger than the account's limit a minute",
                       complaint,
                       "lower MODEL_MAX_OUTPUT, compact the conversation, or raise the limit");
    }
    if (status != 429 && says(complaint, overflow_signs)) {
        return lasting(
            KERF_ERROR_TOO_LARGE, "The conversation is too long for the model's context window",
            complaint,
            "shorten the prompt, start a new session, or set MODEL to one with a larger window");
    }
    /* llama.cpp says it with a 500. */
    if (strstr(complaint->lower, "image input is not supported") != NULL)
        return lasting(KERF_ERROR_INVALID, "The server takes no images", complaint, NULL);
    if (status == 401 || says(complaint, key_signs)) {
        return lasting(KERF_ERROR_DENIED,
                       endpoint->key != NULL ? "The server refused the API key"
                                             : "The server wants an API key",
                       complaint, endpoint->key_advice);
    }
    if (says(complaint, model_signs) ||
        (status == 404 && strstr(complaint->lower, "model") != NULL)) {
        return lasting(KERF_ERROR_NOT_FOUND, "The server does not have this model", complaint,
                       "set MODEL or --model to one that it has");
    }
    return NULL;
}

/* Google says it in the body, as "retryDelay": "3.5s". -1 if it does not. */
static gint64
delay_in_body(const Complaint *complaint)
{
    const char *member = strstr(complaint->lower, "\"retrydelay\"");
    if (member == NULL)
        return -1;
    member += strlen("\"retrydelay\"");
    double seconds = g_ascii_strtod(member + strspn(member, ": \""), NULL);
    return seconds >= 0 ? (gint64)MIN(seconds * 1000, G_MAXINT32) : -1;
}

static KerfFailure *
explain_passing(const Complaint *complaint)
{
    int status = complaint->status;
    KerfFailure *failure =
        kerf_failure_new(TRUE, "try again later", "%s%s",
                         status == 429 ? "The rate limit was reached" : "The model's server failed",
                         complaint->quote);
    if (status == 429 || status == 503 || status == 529 || says(complaint, busy_signs))
        failure->code = KERF_ERROR_BUSY;
    failure->retry_after_ms = delay_in_body(complaint);
    return failure;
}

static KerfFailure *
explain_status(const KerfEndpoint *endpoint, const Complaint *complaint)
{
    const char *url = endpoint->shown_url, *quote = complaint->quote;
    int status = complaint->status;
    gboolean passing = is_passing(complaint);
    if (status == 404 || status == 405 || status == 501)
        return kerf_failure_new(FALSE, endpoint->url_advice, "There is no model API at %s%s", url,
                                quote);
    if (complaint->is_page) {
        return kerf_failure_new(
            passing, passing ? "try again later, or check BASE_URL" : endpoint->url_advice,
            "An HTML error page came from %s%s", url, quote);
    }
    if (status == 403) {
        return kerf_failure_new(FALSE, "check that API_KEY is valid and may use this MODEL",
                                "The server denied access%s", quote);
    }
    if (passing)
        return explain_passing(complaint);
    return kerf_failure_new(FALSE, NULL, "The server refused the request%s", quote);
}

static KerfFailure *
explain_redirect(const KerfEndpoint *endpoint, const char *location)
{
    g_autofree char *address = g_strndup(location, strcspn(location, "?#"));
    g_autofree char *target = clean(endpoint, address);
    return kerf_failure_new(FALSE, "if you trust that address, set BASE_URL or --base-url for it",
                            "The server redirects to %s, and kerf follows no redirects", target);
}

KerfFailure *
kerf_failure_from_status(const KerfEndpoint *endpoint, const KerfHttpResponse *response,
                         const char *body)
{
    if (response->location != NULL)
        return explain_redirect(endpoint, response->location);
    g_auto(Complaint) complaint = read_complaint(endpoint, response->status, body);
    KerfFailure *failure = explain_lasting(endpoint, &complaint);
    if (failure != NULL)
        return failure;
    failure = explain_status(endpoint, &complaint);
    if (response->retry_after_ms >= 0)
        failure->retry_after_ms = response->retry_after_ms;
    if (response->should_retry >= 0)
        failure->retryable = response->should_retry;
    return failure;
}

KerfFailure *
kerf_failure_from_reply(const KerfEndpoint *endpoint, const cJSON *error)
{
    gint64 code = kerf_json_get_int(kerf_json_get(error, "error"), "code",
                                    kerf_json_get_int(error, "code", 0));
    g_autofree char *body = kerf_json_print(error);
    g_auto(Complaint) complaint =
        read_complaint(endpoint, code >= 400 && code < 600 ? code : 0, body);
    KerfFailure *failure = explain_lasting(endpoint, &complaint);
    return failure != NULL ? failure : explain_status(endpoint, &complaint);
}

KerfFailure *
kerf_failure_from_stranger(const KerfEndpoint *endpoint, const char *body)
{
    g_auto(Complaint) complaint = read_complaint(endpoint, 0, body);
    return kerf_failure_new(FALSE, endpoint->url_advice, "%s came from %s%s",
                            complaint.is_page ? "An HTML page, not a model's reply,"
                                              : "Something that is not a model's reply",
                            endpoint->shown_url, complaint.quote);
}

KerfFailure *
kerf_failure_from_transfer(const KerfEndpoint *endpoint, const KerfHttpResponse *response)
{
    const char *url = endpoint->shown_url;
    g_autofree char *detail = clean(endpoint, response->detail);
    switch (response->end) {
    case KERF_HTTP_UNREACHABLE:
        return kerf_failure_new(TRUE, "check that the server is running and BASE_URL is right",
                                "Cannot connect to %s (%s)", url, detail);
    case KERF_HTTP_UNUSABLE:
        return kerf_failure_new(FALSE,
                                "check BASE_URL, or for a private certificate set SSL_CERT_FILE",
                                "Cannot talk to %s (%s)", url, detail);
    case KERF_HTTP_SILENT:
        return kerf_failure_new(TRUE, "if the model is only slow, raise KERF_IDLE_TIMEOUT",
                                "The server was silent for %g s, so the call timed out",
                                (double)endpoint->idle_timeout_us / G_USEC_PER_SEC);
    case KERF_HTTP_BROKEN:
        return kerf_failure_new(TRUE, "try again, or check the server and BASE_URL",
                                "The connection to %s broke (%s)", url, detail);
    default:
        return kerf_failure_new(TRUE, "try again, or check the server and BASE_URL",
                                "The stream ended before the reply was complete");
    }
}
