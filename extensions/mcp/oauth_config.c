#include "oauth_config.h"

/* Each as kerf spells it, and as OAuth itself does. */
static const char *const names[][2] = {
    { "clientId", "client_id" },
    { "clientSecret", "client_secret" },
    { "clientMetadataUrl", "client_metadata_url" },
    { "callbackPort", "callback_port" },
    { "grantType", "grant_type" },
    { "scopes", "scope" },
    { "issuer", "issuer" },
};

/* NULL for what is no text, list of texts or small number. */
static char *
spell(const cJSON *written, const cJSON *value)
{
    if (cJSON_IsString(value))
        return g_strstrip(g_strdup(value->valuestring));
    g_auto(GStrv) words = kerf_json_get_strv(written, value->string);
    if (cJSON_IsArray(value))
        return g_strjoinv(" ", words);
    return cJSON_IsNumber(value) && value->valuedouble == value->valueint ? kerf_json_print(value)
                                                                          : NULL;
}

static const char *
find_fault(const cJSON *config)
{
    const char *port = kerf_json_get_string(config, "callbackPort", "1");
    const char *grant = kerf_json_get_string(config, "grantType", "authorization_code");
    gboolean has_client =
        kerf_json_get(config, "clientId") != NULL && kerf_json_get(config, "clientSecret") != NULL;
    if (!g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, NULL, NULL))
        return "\"callbackPort\" must be from 1 to 65535";
    if (!has_client && kerf_json_get(config, "clientSecret") != NULL)
        return "\"clientSecret\" must be given with \"clientId\"";
    if (g_ascii_strcasecmp(grant, "client_credentials") == 0)
        return has_client ? NULL : "client_credentials needs \"clientId\" and \"clientSecret\"";
    return g_ascii_strcasecmp(grant, "authorization_code") == 0
               ? NULL
               : "\"grantType\" must be authorization_code or client_credentials";
}

cJSON *
mcp_oauth_config_read(const cJSON *written)
{
    cJSON *config = cJSON_CreateObject();
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const cJSON *value = cJSON_GetObjectItem(written, names[i][0]);
        value = value != NULL ? value : cJSON_GetObjectItem(written, names[i][1]);
        g_autofree char *text =
            value == NULL || cJSON_IsNull(value) ? g_strdup("") : spell(written, value);
        if (text == NULL)
            kerf_json_set(config, "fault",
                          kerf_json_printf("\"%s\" must be in quotes", names[i][0]));
        else if (*text != '\0')
            kerf_json_set(config, names[i][0], kerf_json_string(text));
    }
    if (kerf_json_get(config, "fault") == NULL)
        kerf_json_set(config, "fault", kerf_json_string(find_fault(config)));
    return config;
}
