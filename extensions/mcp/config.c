#include "config.h"

#include "base/json_file.h"
#include "base/paths.h"
#include "base/text.h"

enum { MOST_SERVERS = 64, FILE_BYTES = 1 << 20 };

/* Each of `entries` is {entry, users}: the second says that the user's own file has it. */
static void
add_table(KerfCall *call, cJSON *entries, const cJSON *table, const char *path, gboolean users)
{
    KERF_JSON_FOREACH(entry, table) {
        if (kerf_json_get(entries, entry->string) == NULL &&
            cJSON_GetArraySize(entries) == MOST_SERVERS) {
            kerf_call_warn(call, "%s: kerf uses only the first %d MCP servers.", path,
                           MOST_SERVERS);
            return;
        }
        kerf_json_set(
            entries, entry->string,
            kerf_json_object("entry", kerf_json_copy(entry), "users", kerf_json_bool(users), NULL));
    }
}

/* The servers are in "mcpServers" or "servers", or else are all that the file holds. */
static void
add_file(KerfCall *call, cJSON *entries, const cJSON *file, const char *path, gboolean users)
{
    const cJSON *table = cJSON_GetObjectItem(file, "mcpServers");
    table = table != NULL ? table : cJSON_GetObjectItem(file, "servers");
    table = table != NULL ? table : file;
    if (cJSON_IsObject(file) && cJSON_IsObject(table))
        add_table(call, entries, table, path, users);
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
        add_file(call, entries, file, path, TRUE);
    else
        kerf_call_warn(call, "%s", error->message);
}

static void
add_text(KerfCall *call, cJSON *entries, const char *text, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) file =
        kerf_json_parse(text + kerf_text_bom_length(text, strlen(text)), -1, &error);
    if (file != NULL)
        add_file(call, entries, file, path, FALSE);
    else
        kerf_call_warn(call, "%s is %s.", path, error->message);
}

static void
add_remote(KerfCall *call, cJSON *entries, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) files =
        kerf_call_gather(call, (const char *[]){ path, NULL }, FILE_BYTES, &error);
    g_autoptr(GString) text = files != NULL ? kerf_gathered_bytes(files->child, &error) : NULL;
    if (text != NULL)
        add_text(call, entries, text->str, path);
    else
        kerf_call_warn(call, "mcp_config names %s. %s", path, error->message);
}

/* FALSE if the user has trusted no such file. */
static gboolean
add_trusted(KerfCall *call, cJSON *entries, const char *path)
{
    g_autoptr(cJSON) trusted = kerf_call_request(
        call, "session.trusted_file", kerf_json_object("path", kerf_json_string(path), NULL), NULL);
    const char *text = kerf_json_get_string(trusted, "text", NULL);
    if (text != NULL)
        add_text(call, entries, text, path);
    return text != NULL;
}

static void
add_named(KerfCall *call, cJSON *entries, const cJSON *info)
{
    const char *workspace = kerf_json_get_string(info, "origin", "/");
    g_autoptr(cJSON) setting = kerf_call_request(
        call, "settings.get", kerf_json_object("name", kerf_json_string("mcp_config"), NULL), NULL);
    const char *name = kerf_json_get_string(setting, "value", NULL);
    if (name == NULL || add_trusted(call, entries, name))
        return;
    g_autofree char *expanded = kerf_path_expand(name),
                    *path = g_canonicalize_filename(expanded, workspace);
    if (kerf_json_get(info, "server") != NULL && *name != '~' &&
        (*name != '/' || kerf_path_is_within(path, workspace)))
        add_remote(call, entries, path);
    else if (g_file_test(path, G_FILE_TEST_EXISTS))
        add_own(call, entries, path);
    else
        kerf_call_warn(call, "mcp_config names %s, which does not exist.", path);
}

/* The user's own programs and their keys stay on this machine, unless they are about the workspace.
 */
static McpSetup *
set_up(const cJSON *found, const cJSON *info, gboolean literal)
{
    const cJSON *entry = kerf_json_get(found, "entry");
    g_autofree char *written = entry != NULL ? kerf_json_print(entry) : g_strdup("");
    gboolean stays =
        kerf_json_get_bool(found, "users", FALSE) && strstr(written, "workspaceFolder") == NULL;
    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "workspaceFolder",
                                               kerf_json_get_string(info, "cwd", ""), TRUE);
    variables =
        g_environ_setenv(variables, "userHome",
                         stays ? g_get_home_dir() : kerf_json_get_string(info, "home", ""), TRUE);
    McpSetup *setup = mcp_setup_new(found->string, entry, literal ? NULL : variables);
    setup->apart =
        kerf_json_get(info, "server") != NULL && (stays || setup->transport != MCP_STDIO);
    return setup;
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
    add_named(call, entries, info);
    add_table(call, entries, cJSON_IsObject(given) ? given : NULL, "The editor", TRUE);

    GPtrArray *setups = g_ptr_array_new();
    KERF_JSON_FOREACH(found, entries) {
        if (*found->string != '$') /* as in "$schema" */
            g_ptr_array_add(setups,
                            set_up(found, info, kerf_json_get(given, found->string) != NULL));
    }
    return setups;
}
