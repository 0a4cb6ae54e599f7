/* error.h: kerf's error domain. Messages are whole sentences, fit for a user or a model. */
#pragma once

#include <glib.h>

#define KERF_ERROR (kerf_error_quark())

typedef enum {
    KERF_ERROR_FAILED,
    KERF_ERROR_INVALID,
    KERF_ERROR_NOT_FOUND,
    KERF_ERROR_DENIED,
    KERF_ERROR_CONFLICT,
    KERF_ERROR_TOO_LARGE,
    KERF_ERROR_CANCELLED,
    KERF_ERROR_BUSY,      /* overloaded or rate-limited; in JSON it is "failed" */
    KERF_ERROR_MISSPOKEN, /* the server cannot read the model's tool call; in JSON the same */
} KerfError;

GQuark kerf_error_quark(void);

/* Both return FALSE, so that a caller can fail in one statement. */
gboolean kerf_fail(GError **error, KerfError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends the reason that errno gives, and takes the code from it. Keeps errno. */
gboolean kerf_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The code as it is written in JSON, and back. Other domains and unknown names are "failed". */
const char *kerf_error_code_name(const GError *error);
KerfError kerf_error_code_from_name(const char *name);
