#include "provider/binding.h"

#include <string.h>

static void
add_text(GChecksum *sum, const char *text)
{
    if (text != NULL)
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void
add_value(GChecksum *sum, const cJSON *value)
{
    if (cJSON_IsString(value))
        add_text(sum, value->valuestring);
    KERF_JSON_FOREACH(item, value)
        add_value(sum, item);
}

/* MD5 since it is GLib's fastest, and a collision costs no more than a refused request. */
static GChecksum *
begin(const KerfRequest *request)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_MD5);
    add_text(sum, request->system);
    add_value(sum, request->tools);
    return sum;
}

void
kerf_binding_stamp(cJSON *opaque, const KerfRequest *request, const cJSON *records)
{
    if (kerf_json_get(opaque, "pieces") == NULL &&
        kerf_json_get(opaque, "reasoning_details") == NULL)
        return;
    g_autoptr(GChecksum) sum = begin(request);
    add_value(sum, records);
    kerf_json_set(opaque, "follows", kerf_json_string(g_checksum_get_string(sum)));
}

static gboolean
is_so_far(const GChecksum *sum, const char *stamp)
{
    g_autoptr(GChecksum) closed = g_checksum_copy(sum);
    return strcmp(g_checksum_get_string(closed), stamp) == 0;
}

void
kerf_binding_drop_stale(const KerfRequest *request, cJSON *records)
{
    g_autoptr(GChecksum) sum = begin(request);
    const cJSON *unsummed = kerf_json_first(records);
    KERF_JSON_FOREACH(record, records) {
        cJSON *opaque = kerf_json_get(record, "opaque");
        const char *stamp = kerf_json_get_string(opaque, "follows", NULL);
        if (stamp == NULL)
            continue;
        for (; unsummed != record; unsummed = unsummed->next)
            add_value(sum, unsummed);
        if (!is_so_far(sum, stamp)) {
            kerf_json_set(opaque, "pieces", NULL);
            kerf_json_set(opaque, "reasoning_details", NULL);
        }
    }
}
