#include "session/offer.h"

#include "base/dotenv.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "base/setting.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define SETTINGS_FILE ".agents/settings.json"
#define DOTENV_FILE ".env"
#define EXTENSIONS ".agents/extension"

enum { FILE_MB = 1, CODE_MB = 256, MOST_LINES = 200 };

static const char *const server_files[] = { ".agents/mcp.json", ".mcp.json", ".lsp.json" };

typedef struct {
    const char *root;
    KerfOffer *offer;
    GChecksum *digest;
    gsize code_bytes;
} Reader;

static void
digest_text(const Reader *reader, const char *text)
{
    g_checksum_update(reader->digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Takes `values`. */
static void
add_settings(const Reader *reader, const char *source, cJSON *values)
{
    KERF_JSON_FOREACH(member, values) {
        const KerfSetting *setting = kerf_setting_find(member->string, NULL);
        g_autofree char *printed = kerf_json_print(member);
        digest_text(reader, member->string);
        digest_text(reader, printed);
        gboolean secret = setting != NULL && setting->type == KERF_SETTING_SECRET;
        cJSON_AddItemToArray(
            reader->offer->lines,
            kerf_json_printf("%s: %s = %s", source, member->string, secret ? "(hidden)" : printed));
    }
    digest_text(reader, source);
    kerf_json_set(reader->offer->settings, source, values);
}

/* Other software uses the same names, so the file counts only if it names a model. */
static cJSON *
read_dotenv(const char *root)
{
    gsize length;
    g_autofree char *path = g_build_filename(root, DOTENV_FILE, NULL);
    g_autofree char *bytes = kerf_file_read(path, FILE_MB, &length, NULL);
    if (bytes == NULL)
        return NULL;
    g_autoptr(cJSON) variables = kerf_dotenv_parse(bytes, length), values = cJSON_CreateObject();
    for (const KerfSetting *setting = kerf_setting_table(); setting->name != NULL; setting++) {
        KERF_JSON_FOREACH(variable, variables) {
            if (g_strcmp0(variable->string, setting->variable) == 0)
                kerf_json_set(values, setting->name, kerf_json_copy(variable));
        }
    }
    return *kerf_json_get_string(values, "model", "") != '\0' ? g_steal_pointer(&values) : NULL;
}

/* Every file counts, since an extension may load those beside it. */
static gboolean
add_code(Reader *reader, const char *folder, GError **error)
{
    g_autofree char *expanded = kerf_path_expand(folder);
    g_autofree char *place = g_canonicalize_filename(expanded, reader->root);
    g_autoptr(GPtrArray) names = kerf_sorted_names(place);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(place, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        gsize length;
        g_autofree char *bytes = kerf_file_read(path, CODE_MB, &length, error);
        if (bytes == NULL)
            return FALSE;
        if ((reader->code_bytes += length) > (gsize)CODE_MB << 20)
            return kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s holds over %d MB.", folder, CODE_MB);
        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
        digest_text(reader, name);
        digest_text(reader, hash);
        /* Whoever trusted the folder before kerf compiled such files was not shown them. */
        if (g_str_has_suffix(name, ".c"))
            digest_text(reader, "source");
        if (g_str_has_suffix(name, ".so") || g_str_has_suffix(name, ".c"))
            cJSON_AddItemToArray(
                reader->offer->lines,
                kerf_json_printf("%s/%s: code that runs outside the sandbox", folder, name));
    }
    return TRUE;
}

/* All of it is shown, but for values that are plainly keys. */
static void
list_server(const Reader *reader, const char *source, const cJSON *server)
{
    g_autoptr(cJSON) shown = cJSON_IsObject(server) ? kerf_json_copy(server) : NULL;
    KERF_JSON_FOREACH(member, shown) {
        KERF_JSON_FOREACH(entry, cJSON_IsObject(member) ? member : NULL) {
            g_autofree char *name = g_ascii_strdown(entry->string, -1);
            if (cJSON_IsString(entry) && strchr(entry->valuestring, '$') == NULL &&
                g_regex_match_simple("key|token|secret|password|authorization", name, 0, 0))
                cJSON_SetValuestring(entry, "(hidden)");
        }
    }
    g_autofree char *printed = kerf_json_print(shown != NULL ? shown : server);
    cJSON_AddItemToArray(reader->offer->lines,
                         kerf_json_printf("%s: %s = %s", source, server->string, printed));
}

/* The extension that reads it reports its faults, so one that does not parse is listed as such. */
static gboolean
add_servers(const Reader *reader, const char *source, GError **error)
{
    g_autofree char *expanded = kerf_path_expand(source);
    g_autofree char *path = g_canonicalize_filename(expanded, reader->root);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        kerf_json_get(reader->offer->files, source) != NULL)
        return TRUE;
    gsize length;
    g_autofree char *bytes = kerf_file_read(path, FILE_MB, &length, error);
    if (bytes == NULL)
        return FALSE;
    const char *text = bytes + kerf_text_bom_length(bytes, length);
    g_autoptr(cJSON) object = kerf_json_parse(text, -1, NULL);
    if (text[strspn(text, " \t\r\n")] == '\0')
        return TRUE;
    kerf_json_set(reader->offer->files, source, kerf_json_string(text));
    digest_text(reader, source);
    digest_text(reader, text);
    if (!cJSON_IsObject(object))
        cJSON_AddItemToArray(reader->offer->lines,
                             kerf_json_printf("%s: not a valid JSON object", source));
    KERF_JSON_FOREACH(member, cJSON_IsObject(object) ? object : NULL) {
        gboolean is_table = cJSON_IsObject(member) && strcasestr(member->string, "servers") != NULL;
        KERF_JSON_FOREACH(server, is_table ? member : NULL)
            list_server(reader, source, server);
        if (!is_table)
            list_server(reader, source, member);
    }
    return TRUE;
}

static gboolean
add_named_code(Reader *reader, GError **error)
{
    KERF_JSON_FOREACH(source, reader->offer->settings) {
        KERF_JSON_FOREACH(member, source) {
            g_autofree char *file = g_strdup(cJSON_GetStringValue(member));
            if (file != NULL && g_ascii_strcasecmp(member->string, "mcp_config") == 0 &&
                !add_servers(reader, g_strstrip(file), error))
                return FALSE;
            gboolean names_code =
                g_ascii_strcasecmp(member->string, "extension_dirs") == 0 && cJSON_IsString(member);
            g_auto(GStrv) folders = g_strsplit(names_code ? member->valuestring : "", ",", -1);
            for (char **folder = folders; *folder != NULL; folder++) {
                if (*g_strstrip(*folder) != '\0' && !add_code(reader, *folder, error))
                    return FALSE;
            }
        }
    }
    return TRUE;
}

KerfOffer *
kerf_offer_read(const char *root, GError **error)
{
    g_autoptr(KerfOffer) offer = g_new(KerfOffer, 1);
    *offer = (KerfOffer){ cJSON_CreateObject(), .files = cJSON_CreateObject(),
                          .lines = cJSON_CreateArray() };
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    Reader reader = { root, offer, digest, 0 };

    g_autofree char *path = g_build_filename(root, SETTINGS_FILE, NULL);
    cJSON *values = kerf_json_file_read(path, error);
    if (values == NULL)
        return NULL;
    add_settings(&reader, SETTINGS_FILE, values);
    add_settings(&reader, DOTENV_FILE, read_dotenv(root));

    /* In the home folder, it is the user's own. */
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    if (g_strcmp0(home, root) != 0)
        offer->extensions = g_build_filename(root, EXTENSIONS, NULL);
    if ((offer->extensions != NULL && !add_code(&reader, EXTENSIONS, error)) ||
        !add_named_code(&reader, error))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(server_files); i++) {
        gboolean users_own =
            offer->extensions == NULL && g_str_has_prefix(server_files[i], ".agents/");
        if (!users_own && !add_servers(&reader, server_files[i], error))
            return NULL;
    }
    if (cJSON_GetArraySize(offer->lines) > MOST_LINES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "It has over %d settings and extensions.",
                  MOST_LINES);
        return NULL;
    }
    offer->digest = g_strdup(g_checksum_get_string(digest));
    return g_steal_pointer(&offer);
}

void
kerf_offer_free(KerfOffer *offer)
{
    cJSON_Delete(offer->settings);
    cJSON_Delete(offer->files);
    cJSON_Delete(offer->lines);
    g_free(offer->extensions);
    g_free(offer->digest);
    g_free(offer);
}
