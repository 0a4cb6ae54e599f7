#include "config.h"

#include "base/json_file.h"
#include "base/paths.h"

enum { MOST_SERVERS = 64 };

static void
add_table(KerfCall *call, cJSON *entries, const cJSON *table, const char *path)
{
    KERF_JSON_FOREACH(entry, table) {
        if (kerf_json_get(entries, entry->string) == NULL &&
            cJSON_GetArraySize(entries) == MOST_SERVERS) {
            kerf_call_warn(call, "%s: kerf uses only the first %d MCP servers.", path,
                           MOST_SERVERS);
            return;
        }
        kerf_json_set(entries, entry->string, kerf_json_copy(entry));
    }
}

/* The servers are in "mcpServers" or "servers", or else are all that the file holds. */
static void
add_file(KerfCall *call, cJSON *entries, const cJSON *file, const char *path)
{
    const cJSON *table = cJSON_GetObjectItem(file, "mcpServers");
    table = table != NULL ? table : cJSON_GetObjectItem(file, "servers");
    table = table != NULL ? table : file;
    if (cJSON_IsObject(file) && cJSON_IsObject(table))
        add_table(call, entries, table, path);
    else
        kerf_call_warn(call, "%s must hold an object \"mcpServers\", with a member for each.",
                       path);
}

static void
add_own(KerfCall *call, cJSON *entries, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) file = kerf_json_file_read(path, &error);
    if (file != NULL)
        add_file(call, entries, file, path);
    else
        kerf_call_warn(call, "%s", error->message);
}

/* FALSE if the user has trusted no such file. */
static gboolean
add_trusted(KerfCall *call, cJSON *entries, const char *path)
{
    g_autoptr(cJSON) trusted = kerf_call_request(
        call, "session.trusted_file", kerf_json_object("path", kerf_json_string(path), NULL), NULL);
    const char *text = kerf_json_get_string(trusted, "text", NULL);
    if (text == NULL)
        return FALSE;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) file = kerf_json_parse(text, -1, &error);
    if (file != NULL)
        add_file(call, entries, file, path);
    else
        kerf_call_warn(call, "%s is %s.", path, error->message);
    return TRUE;
}

static void
add_named(KerfCall *call, cJSON *entries, const char *workspace)
{
    g_autoptr(cJSON) setting = kerf_call_request(
        call, "settings.get", kerf_json_object("name", kerf_json_string("mcp_config"), NULL), NULL);
    const char *name = kerf_json_get_string(setting, "value", NULL);
    if (name == NULL || add_trusted(call, entries, name))
        return;
    g_autofree char *expanded = kerf_path_expand(name),
                    *path = g_canonicalize_filename(expanded, workspace);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        add_own(call, entries, path);
    else
        kerf_call_warn(call, "mcp_config names %s, which does not exist.", path);
}

GPtrArray *
mcp_config_read(KerfCall *call)
{
    g_autoptr(cJSON) option = kerf_call_request(call, "session.mcp_servers", NULL, NULL);
    const cJSON *given = kerf_json_get(option, "servers");
    if (cJSON_IsFalse(given))
        return g_ptr_array_new();

    g_autoptr(cJSON) info = kerf_call_request(call, "session.info", NULL, NULL);
    g_autofree char *shared = kerf_path_expand("~/.agents/mcp.json");
    g_autofree char *own =
        g_build_filename(kerf_json_get_string(info, "config", ""), "mcp.json", NULL);
    g_autoptr(cJSON) entries = cJSON_CreateObject();
    add_own(call, entries, shared);
    add_own(call, entries, own);
    if (!add_trusted(call, entries, ".agents/mcp.json"))
        add_trusted(call, entries, ".mcp.json");
    add_named(call, entries, kerf_json_get_string(info, "origin", "/"));
    add_table(call, entries, cJSON_IsObject(given) ? given : NULL, "The editor");

    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "workspaceFolder",
                                               kerf_json_get_string(info, "cwd", ""), TRUE);
    variables = g_environ_setenv(variables, "userHome", g_get_home_dir(), TRUE);
    GPtrArray *setups = g_ptr_array_new();
    KERF_JSON_FOREACH(entry, entries) {
        gboolean literal = kerf_json_get(given, entry->string) != NULL;
        if (*entry->string != '$') /* as in "$schema" */
            g_ptr_array_add(setups,
                            mcp_setup_new(entry->string, entry, literal ? NULL : variables));
    }
    return setups;
}
