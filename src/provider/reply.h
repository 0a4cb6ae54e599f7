/* reply.h: a model's reply as it grows, in no vendor's format. */
#pragma once

#include "base/json.h"

/* The record's strings together, and any one event or unstreamed answer. */
#define KERF_REPLY_MAX_MB 16
#define KERF_REPLY_MAX_SIZE ((gsize)KERF_REPLY_MAX_MB << 20)
#define KERF_REPLY_MAX_CALLS 256

typedef struct {
    char *id; /* NULL if the server gave none */
    GString *name;
    GString *arguments;
    cJSON *opaque;
    gboolean whole; /* its arguments have come to their end */
} KerfReplyCall;

typedef struct {
    GString *text;
    GString *thinking;
    GPtrArray *calls; /* of KerfReplyCall */
    const char *stop; /* "end", "length" or "refusal"; NULL until the server gives a reason */
    cJSON *usage;
    cJSON *opaque;  /* an object, whose members only the wire format understands */
    cJSON *error;   /* what the server sent in place of a reply, or of the rest of one */
    cJSON *sequel;  /* The reply goes on if the request is sent again with these members. */
    gboolean ended; /* Nothing more will come. */
    gsize size;     /* Whoever stores something counts it here. */
} KerfReply;

typedef struct {
    gint64 input; /* with what was read from the cache and written to it; below 0 if unknown */
    gint64 output, cache_read, cache_write;
} KerfUsage;

KerfReply *kerf_reply_new(void);
void kerf_reply_free(KerfReply *reply);

/* Adds to one of the reply's strings, and counts it. */
void kerf_reply_append(KerfReply *reply, GString *part, const char *text);

/* Borrowed from the reply. */
KerfReplyCall *kerf_reply_add_call(KerfReply *reply);

/* The same, with what is known at a call's start. `id` may be NULL. */
KerfReplyCall *kerf_reply_start_call(KerfReply *reply, const char *id, const char *name);

/* A call that has no arguments yet gets `arguments`, which may be NULL. */
void kerf_reply_end_call(KerfReply *reply, KerfReplyCall *call, const cJSON *arguments);

/* Starts a new paragraph in the text or the thinking, unless it is at the start of one. */
void kerf_reply_break(KerfReply *reply, GString *part);

/* `given` is the server's own object, which may state a cost. */
void kerf_reply_set_usage(KerfReply *reply, KerfUsage usage, const cJSON *given);

/* Whether `holder` is an error or holds one, in any format's shape. If so it is the reply's. */
gboolean kerf_reply_take_error(KerfReply *reply, const cJSON *holder);

gboolean kerf_reply_is_too_large(const KerfReply *reply);

/* The ids that `history` has used, for kerf_reply_describe_call. */
GHashTable *kerf_reply_taken_ids(const GPtrArray *history);

/* One of the record's `calls`. Its id joins `taken`. */
cJSON *kerf_reply_describe_call(const KerfReplyCall *call, GHashTable *taken);

/* The `assistant` record. A call whose id is missing, or is not new to `history`, gets another. */
cJSON *kerf_reply_record(const KerfReply *reply, const char *origin, const GPtrArray *history);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfReply, kerf_reply_free)
