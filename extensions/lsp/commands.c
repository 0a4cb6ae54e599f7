/* commands.c: /lsp and its kin. */
#include "base/error.h"
#include "hub.h"
#include "reader.h"
#include "tools.h"

#include <string.h>

static void
describe(KerfCall *call, GString *text, LspServer *server)
{
    static const char *const states[] = { "starts on first use", "starting", "running", "failed" };
    const cJSON *setup = lsp_server_setup(server);
    g_autoptr(cJSON) argv = lsp_setup_argv(call, setup, NULL);
    g_auto(GStrv) ids = kerf_json_get_strv(setup, "ids");
    g_autofree char *names = g_strjoinv(", ", ids);
    const char *command = kerf_json_get_string(setup, "command", NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (command == NULL) {
        g_string_append_printf(text, "- **%s**: off\n", names);
        return;
    }
    g_string_append_printf(text, "- **%s**: `%s`, %s", names, command,
                           argv != NULL ? states[server->state] : "not installed");
    if (server->state == LSP_READY)
        g_string_append_printf(text, ", open files: %u", g_hash_table_size(server->documents));
    g_auto(GStrv) lines = g_strsplit(server->fault != NULL ? server->fault : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        g_string_append_printf(text, "%s\n      %s", line == lines ? "\n" : "", *line);
    g_string_append_c(text, '\n');
}

static char *
run_status(KerfCall *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < servers->len; i++)
        describe(call, text, servers->pdata[i]);
    return g_string_free(text, FALSE);
}

/* With the configuration as it is now. */
static char *
restart(KerfCall *call, const char *id, GError **error)
{
    lsp_hub_reload(call);
    LspServer *server = lsp_hub_for_id(call, id);
    g_auto(LspUse) use = { 0 };
    if (server == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "Name a language that /lsp lists.");
    if (server == NULL || !lsp_use_begin(&use, call, server, 0, error))
        return NULL;
    lsp_use_reset(&use);
    lsp_use_start(&use, NULL);
    GString *text = g_string_new(NULL);
    describe(call, text, server);
    return g_string_free(text, FALSE);
}

static char *
run_restart(KerfCall *call, GError **error)
{
    return restart(call, kerf_call_get_string(call, "arguments", ""), error);
}

static char *
run_config(KerfCall *call, GError **error)
{
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(kerf_call_get_string(call, "arguments", ""), &count, &words, NULL) ||
        count < 2) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "Give a language and a command, as in /lsp-config python pylsp.");
        return NULL;
    }
    cJSON *members = kerf_json_object("command", kerf_json_string(words[1]), "args",
                                      kerf_json_strv((const char *const *)words + 2), NULL);
    return lsp_config_save(call, words[0], members, error) ? restart(call, words[0], error) : NULL;
}

static char *
run_lombok(KerfCall *call, GError **error)
{
    g_autofree char *jar = lsp_config_place(call, kerf_call_get_string(call, "arguments", ""));
    /* A server tells nothing of paths outside its folders. */
    if (kerf_call_is_remote(call) ? !g_str_has_suffix(jar, ".jar")
                                  : !g_file_test(jar, G_FILE_TEST_IS_REGULAR)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "Give the path of lombok.jar. %s is no file.", jar);
        return NULL;
    }
    cJSON *members = kerf_json_object("lombokJar", kerf_json_string(jar), NULL);
    return lsp_config_save(call, NULL, members, error) ? restart(call, "java", error) : NULL;
}

static GStrv
complete_language(KerfCall *call, const char *before)
{
    g_autoptr(GPtrArray) servers = lsp_hub_servers(call);
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    for (guint i = 0; *before == '\0' && i < servers->len; i++)
        g_strv_builder_add(ids, lsp_server_setup(servers->pdata[i])->string);
    return g_strv_builder_end(ids);
}

const KerfSlash lsp_slashes[] = {
    { "lsp", "Show the language servers", NULL, run_status, NULL },
    { "lsp-restart", "Restart a language server", "LANGUAGE", run_restart, complete_language },
    { "lsp-config", "Choose a language's server", "LANGUAGE COMMAND...", run_config,
      complete_language },
    { "lsp-lombok", "Give Java's language server Lombok", "JAR", run_lombok, NULL },
    { 0 },
};
