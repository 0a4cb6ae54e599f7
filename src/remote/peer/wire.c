#include "peer/wire.h"

#include "base/error.h"

#include <gio/gio.h>

/* The codes that other JSON spells "failed". */
static const char *const causes[] = {
    [KERF_ERROR_BUSY] = "busy",
    [KERF_ERROR_MISSPOKEN] = "misspoken",
};

cJSON *
kerf_wire_error(const GError *error)
{
    cJSON *described = kerf_json_error(error);
    if (error->domain == KERF_ERROR && error->code < (int)G_N_ELEMENTS(causes))
        kerf_json_set(described, "cause", kerf_json_string(causes[error->code]));
    return described;
}

gboolean
kerf_wire_fail(const cJSON *described, GError **error)
{
    KerfError code = kerf_error_code_from_name(kerf_json_get_string(described, "code", ""));
    for (gsize i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (g_strcmp0(causes[i], kerf_json_get_string(described, "cause", "")) == 0)
            code = i;
    }
    return kerf_fail(error, code, "%s",
                     kerf_json_get_string(described, "message", "The server failed."));
}

gboolean
kerf_wire_is_loopback(const char *host)
{
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    return address != NULL ? g_inet_address_get_is_loopback(address)
                           : g_ascii_strcasecmp(host, "localhost") == 0;
}
