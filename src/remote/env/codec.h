/* codec.h: a workspace's values as JSON and back, for both ends of the link. docs/api.md describes
 * the forms. */
#pragma once

#include "workspace/stage.h"

/* The message for a lease that has ended. Nothing was done, so the client asks again. */
#define KERF_LEASE_LAPSED "That lease has ended. Take a new one."

/* A string if they are UTF-8 with no NUL, else {base64}. NULL gives NULL, in both directions, and
 * so does a value that is neither. */
cJSON *kerf_codec_bytes(const char *bytes, gsize length);
GBytes *kerf_codec_read_bytes(const cJSON *value);

/* The same for a path or an argument, which cannot hold a NUL. */
cJSON *kerf_codec_name(const char *name);
char *kerf_codec_read_name(const cJSON *value);
char *kerf_codec_get_name(const cJSON *object, const char *key);

/* Lists of those. Reading leaves out what is no name; its list ends with a NULL, and owns them. */
cJSON *kerf_codec_strv(const char *const *names);
cJSON *kerf_codec_names(const GPtrArray *names);
GPtrArray *kerf_codec_get_names(const cJSON *object, const char *key);

cJSON *kerf_codec_info(const KerfFileInfo *info);
KerfFileInfo *kerf_codec_read_info(const cJSON *value);

cJSON *kerf_codec_image(const KerfImage *image);
gboolean kerf_codec_read_image(const cJSON *value, KerfImage *image, GError **error);

/* With the paths that it leaves as they are, since a write goes by those too. */
cJSON *kerf_codec_changeset(const KerfChangeset *changeset);
KerfChangeset *kerf_codec_read_changeset(const cJSON *value, GError **error);

cJSON *kerf_codec_exit(KerfExit exit);
KerfExit kerf_codec_read_exit(const cJSON *value);
