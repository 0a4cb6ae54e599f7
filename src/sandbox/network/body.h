/* body.h: finds where a request's body ends. What follows it would be a request that nobody has
 * judged. Does no I/O. */
#pragma once

#include <glib.h>

typedef enum {
    KERF_BODY_ENDED,
    KERF_BODY_ENDLESS, /* a tunnel */
    KERF_BODY_COUNTED, /* by `left` */
    KERF_BODY_CHUNKED, /* at a chunk's start. The rest are steps within chunks. */
    KERF_BODY_SIZE,
    KERF_BODY_SIZE_LF,
    KERF_BODY_DATA,
    KERF_BODY_DATA_CR,
    KERF_BODY_DATA_LF,
    KERF_BODY_TRAILERS,
    KERF_BODY_TRAILER,
    KERF_BODY_TRAILER_LF,
    KERF_BODY_LAST_LF,
    KERF_BODY_BROKEN,
} KerfBodyState;

typedef struct {
    KerfBodyState state;
    guint64 left;
} KerfBody;

/* How many of these bytes belong to the body, or -1 if it is malformed. */
gssize kerf_body_take(KerfBody *body, const char *bytes, gsize length);
