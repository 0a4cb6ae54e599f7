/* picture.h: the images that a model is shown, each {mime, base64, width, height, size, name?}.
 * Only a file's header is read: decoding is left to the model's server. */
#pragma once

#include "base/json.h"

/* The tightest of the large vendors' limits. Anthropic counts 5 MiB of base64 for one image, and
 * takes only small ones once a request has over 20. Gemini takes 20 MB in a request. */
enum {
    KERF_PICTURE_BYTES = (5 << 20) / 4 * 3,
    KERF_PICTURE_PIXELS = 8000, /* on a side */
    KERF_PICTURES_COUNT = 20,
    KERF_PICTURES_BYTES = 12 << 20,
};

/* Whether `bytes` start as a PNG, JPEG, GIF or WebP file does. */
gboolean kerf_picture_is_one(const char *bytes, gsize length);

/* `name` may be NULL. Fails if it is damaged, or over a limit. */
cJSON *kerf_picture_new(const char *name, const char *bytes, gsize length, GError **error);

/* "PNG, 800×600, 12 KB", and "[shot.png: PNG, 800×600, 12 KB]". */
char *kerf_picture_facts(const cJSON *picture);
char *kerf_picture_label(const cJSON *picture);

/* Roughly what it takes of a context window. */
gint64 kerf_picture_tokens(const cJSON *picture);

/* The rest is of the array `images` in an object, which need not have one. */

/* Remakes each foreign {base64, name?} from its bytes. `*images` is NULL if there are none. */
gboolean kerf_pictures_admit(const cJSON *object, cJSON **images, GError **error);

/* Removes their bytes. */
void kerf_pictures_strip(cJSON *object);

/* The object's `text`, with a line for each label that it lacks. */
char *kerf_pictures_caption(const cJSON *object);
