#include "base/picture.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

/* Servers scale a large image down, so its cost has a ceiling. */
enum { PIXELS_IN_TOKEN = 750, LEAST_TOKENS = 85, MOST_TOKENS = 1600, LONGEST_NAME = 300 };

/* Reads past the end give 0. */
typedef struct {
    const guchar *bytes;
    gsize length;
} File;

/* 0 for what is not found. */
typedef struct {
    guint32 width, height;
} Extent;

static gboolean
holds(File file, gsize at, const char *mark)
{
    return at + strlen(mark) <= file.length && memcmp(file.bytes + at, mark, strlen(mark)) == 0;
}

static guint32
big_endian(File file, gsize at, gsize count)
{
    guint32 number = 0;
    for (gsize i = 0; i < count && at + count <= file.length; i++)
        number = number << 8 | file.bytes[at + i];
    return number;
}

static guint32
little_endian(File file, gsize at, gsize count)
{
    return GUINT32_SWAP_LE_BE(big_endian(file, at, count)) >> (32 - 8 * count);
}

static Extent
measure_png(File file)
{
    gboolean whole = holds(file, 12, "IHDR") && memmem(file.bytes, file.length, "IEND", 4) != NULL;
    return whole ? (Extent){ big_endian(file, 16, 4), big_endian(file, 20, 4) } : (Extent){ 0 };
}

/* The size is in the first start-of-frame segment: C0 to CF, but for three that are tables. */
static Extent
measure_jpeg(File file)
{
    for (gsize at = 2; big_endian(file, at, 1) == 0xFF;) {
        guint32 marker = big_endian(file, at + 1, 1);
        if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC)
            return (Extent){ big_endian(file, at + 7, 2), big_endian(file, at + 5, 2) };
        at += marker == 0xFF ? 1 : 2 + big_endian(file, at + 2, 2);
    }
    return (Extent){ 0 };
}

static Extent
measure_gif(File file)
{
    return (Extent){ little_endian(file, 6, 2), little_endian(file, 8, 2) };
}

static Extent
measure_webp(File file)
{
    enum { SIDE_BITS = 14, SIDE = (1 << SIDE_BITS) - 1, HEADER = 30 };
    if (file.length < HEADER || little_endian(file, 4, 4) > file.length - 8)
        return (Extent){ 0 };
    if (holds(file, 12, "VP8X"))
        return (Extent){ little_endian(file, 24, 3) + 1, little_endian(file, 27, 3) + 1 };
    if (holds(file, 12, "VP8 "))
        return (Extent){ little_endian(file, 26, 2) & SIDE, little_endian(file, 28, 2) & SIDE };
    guint32 both = little_endian(file, 21, 4);
    return holds(file, 12, "VP8L") ? (Extent){ (both & SIDE) + 1, (both >> SIDE_BITS & SIDE) + 1 }
                                   : (Extent){ 0 };
}

typedef struct {
    const char *mime, *name;
    const char *start, *at_eight;
    Extent (*measure)(File file);
} Format;

static const Format formats[] = {
    { "image/png", "PNG", "\x89PNG\r\n\x1A\n", "", measure_png },
    { "image/jpeg", "JPEG", "\xFF\xD8\xFF", "", measure_jpeg },
    { "image/gif", "GIF", "GIF87a", "", measure_gif },
    { "image/gif", "GIF", "GIF89a", "", measure_gif },
    { "image/webp", "WebP", "RIFF", "WEBP", measure_webp },
};

static const Format *
format_of(File file)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (holds(file, 0, formats[i].start) && holds(file, 8, formats[i].at_eight))
            return &formats[i];
    }
    return NULL;
}

gboolean
kerf_picture_is_one(const char *bytes, gsize length)
{
    return format_of((File){ (const guchar *)bytes, length }) != NULL;
}

static gboolean
check(const char *name, File file, const Format *format, Extent extent, GError **error)
{
    if (file.length > KERF_PICTURE_BYTES)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "%s is over %g MB, the most that models take. Scale it down.", name,
                         (double)KERF_PICTURE_BYTES / (1 << 20));
    if (format == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is not a PNG, JPEG, GIF or WebP.", name);
    if (extent.width == 0 || extent.height == 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is a damaged %s.", name, format->name);
    return MAX(extent.width, extent.height) <= KERF_PICTURE_PIXELS ||
           kerf_fail(error, KERF_ERROR_TOO_LARGE,
                     "%s is %u×%u, and models take %d pixels a side. Scale it down.", name,
                     extent.width, extent.height, KERF_PICTURE_PIXELS);
}

cJSON *
kerf_picture_new(const char *name, const char *bytes, gsize length, GError **error)
{
    File file = { (const guchar *)bytes, length };
    const Format *format = format_of(file);
    Extent extent = format != NULL ? format->measure(file) : (Extent){ 0 };
    g_autofree char *shown = name != NULL ? kerf_text_headline(name, LONGEST_NAME) : NULL;
    if (!check(shown != NULL ? shown : "The image", file, format, extent, error) || format == NULL)
        return NULL;
    g_autofree char *base64 = g_base64_encode(file.bytes, length);
    return kerf_json_object("mime", kerf_json_string(format->mime), "base64",
                            kerf_json_string(base64), "width", kerf_json_int(extent.width),
                            "height", kerf_json_int(extent.height), "size",
                            kerf_json_int((gint64)length), "name", kerf_json_string(shown), NULL);
}

/* A record may come from a damaged file. */
static int
number_of(const cJSON *picture, const char *key)
{
    gint64 number = kerf_json_get_int(picture, key, 0);
    return (int)CLAMP(number, 0, KERF_PICTURE_BYTES);
}

char *
kerf_picture_facts(const cJSON *picture)
{
    const char *name = "image";
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i].mime, kerf_json_get_string(picture, "mime", "")))
            name = formats[i].name;
    }
    return g_strdup_printf("%s, %d×%d, %d KB", name, number_of(picture, "width"),
                           number_of(picture, "height"),
                           (number_of(picture, "size") + 1023) / 1024);
}

char *
kerf_picture_label(const cJSON *picture)
{
    g_autofree char *facts = kerf_picture_facts(picture);
    return g_strdup_printf("[%s: %s]", kerf_json_get_string(picture, "name", "Image"), facts);
}

gint64
kerf_picture_tokens(const cJSON *picture)
{
    gint64 pixels = (gint64)number_of(picture, "width") * number_of(picture, "height");
    return CLAMP(pixels / PIXELS_IN_TOKEN, LEAST_TOKENS, MOST_TOKENS);
}

gboolean
kerf_pictures_admit(const cJSON *object, cJSON **images, GError **error)
{
    const cJSON *given = kerf_json_get(object, "images");
    *images = NULL;
    if (given != NULL && !cJSON_IsArray(given) && !cJSON_IsNull(given))
        return kerf_fail(error, KERF_ERROR_INVALID, "\"images\" must be a list of {base64}.");
    g_autoptr(cJSON) admitted = cJSON_CreateArray();
    gsize count = 0, total = 0;
    KERF_JSON_FOREACH(image, given) {
        gsize length;
        g_autofree guchar *bytes =
            g_base64_decode(kerf_json_get_string(image, "base64", ""), &length);
        cJSON *picture = kerf_picture_new(kerf_json_get_string(image, "name", NULL),
                                          (const char *)bytes, length, error);
        if (picture == NULL)
            return FALSE;
        cJSON_AddItemToArray(admitted, picture);
        total += length;
        if (++count > KERF_PICTURES_COUNT || total > KERF_PICTURES_BYTES)
            return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                             "One message takes up to %d images, of %d MB in all.",
                             KERF_PICTURES_COUNT, KERF_PICTURES_BYTES >> 20);
    }
    *images = count > 0 ? g_steal_pointer(&admitted) : NULL;
    return TRUE;
}

void
kerf_pictures_strip(cJSON *object)
{
    KERF_JSON_FOREACH(image, kerf_json_get(object, "images"))
        cJSON_Delete(kerf_json_steal(image, "base64"));
}

char *
kerf_pictures_caption(const cJSON *object)
{
    const char *text = kerf_json_get_string(object, "text", "");
    GString *caption = g_string_new(text);
    KERF_JSON_FOREACH(image, kerf_json_get(object, "images")) {
        g_autofree char *label = kerf_picture_label(image);
        if (strstr(text, label) == NULL)
            g_string_append_printf(caption, "%s%s", caption->len > 0 ? "\n" : "", label);
    }
    return g_string_free(caption, FALSE);
}
