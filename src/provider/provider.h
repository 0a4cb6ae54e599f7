/* provider.h: the provider plane: one model call, with no vendor's format showing.
 *
 * History is a list of journal records (docs/session.md), of which these are sent:
 *   user         {text, images?: [{mime, base64}]}
 *   note         {text, images?}, a late fact from kerf itself
 *   assistant    {text, thinking?, calls?: [{id, name, arguments}], stop, usage?, origin?, opaque?}
 *   tool_result  {call_id, text, error, images?}
 * `arguments` is the text that the model wrote, valid JSON or not. `stop` is "end", "calls",
 * "length", "refusal" or "aborted". `usage` is {input, output, cache_read, cache_write?, cost?},
 * where input includes both cache counts, and cost is in dollars.
 * Records may come from a damaged file, so any member may be missing. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

typedef struct {
    const char *system;
    const cJSON *tools;       /* [{name, description, parameters}] */
    const GPtrArray *history; /* of cJSON */
    gboolean no_calls;        /* the model is to answer in words; some call all the same */
} KerfRequest;

/* Called on the thread that asked. Strings are borrowed. Any function may be NULL. */
typedef struct {
    /* All that arrived since the last call. Either may be empty. */
    void (*delta)(const char *text, const char *thinking, gpointer data);
    /* What was streamed so far is void, and the call is made again after the delay. Only
     * retries are counted, from 1. `reason` has no full stop. */
    void (*retry)(int attempt, int attempts, gint64 delay_ms, const char *reason, gpointer data);
    gpointer data;
    /* The next call has all its arguments: {id, name, arguments}. Only the record is final, and may
     * have it otherwise. */
    void (*call)(const cJSON *call, gpointer data);
} KerfReplyListener;

typedef struct KerfProvider KerfProvider;

typedef struct {
    /* Blocks, retrying what can be retried, and returns an `assistant` record. Its calls all have
     * ids that are new to the history. Once cancelled it fails with KERF_ERROR_CANCELLED, and a
     * history that overflows the model's window fails with KERF_ERROR_TOO_LARGE. If the server is
     * still overloaded or rate-limited after the retries, it fails with KERF_ERROR_BUSY, and if
     * it cannot read a call of the model's, with KERF_ERROR_MISSPOKEN. */
    cJSON *(*complete)(KerfProvider *provider, const KerfRequest *request,
                       const KerfReplyListener *listener, GCancellable *cancellable,
                       GError **error);
    void (*free)(KerfProvider *provider);
} KerfProviderOps;

/* An implementation starts with this. */
struct KerfProvider {
    const KerfProviderOps *ops;
};

/* Talks to the model that the settings' values name, and copies what it needs of them. Uses no
 * network. With no model set up, the error says exactly what to set. */
KerfProvider *kerf_provider_new_local(const cJSON *settings, GError **error);

/* The key, version and custom headers that the settings' server wants, each as "Name: value". */
GStrv kerf_provider_headers(const cJSON *settings, GError **error);
