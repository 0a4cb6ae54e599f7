#include "invocation.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/rule.h"
#include "base/settings.h"

#include <string.h>

/* The flags that stand for a setting. */
static const struct {
    const char *flag, *setting;
} setting_flags[] = {
    { "model", "model" },
    { "style", "model_style" },
    { "base-url", "base_url" },
    { "api-key", "api_key" },
    { "system", "system" },
    { "sandbox", "sandbox" },
    { "extension-dirs", "extension_dirs" },
    { "mcp-config", "mcp_config" },
};

static gboolean
on_setting(const char *flag, const char *value, gpointer data, GError **error G_GNUC_UNUSED)
{
    cJSON *flags = kerf_json_get(((KerfInvocation *)data)->session, "flags");
    for (gsize i = 0; i < G_N_ELEMENTS(setting_flags); i++) {
        if (strcmp(flag + strlen("--"), setting_flags[i].flag) == 0)
            kerf_json_set(flags, setting_flags[i].setting, kerf_json_string(value));
    }
    return TRUE;
}

static gboolean
on_allow(const char *flag G_GNUC_UNUSED, const char *rule, gpointer data, GError **error)
{
    g_auto(KerfRule) parsed = { 0 };
    if (!kerf_rule_parse(&parsed, rule, error))
        return FALSE;
    cJSON *flags = kerf_json_get(((KerfInvocation *)data)->session, "flags");
    if (kerf_json_get(flags, "permissions") == NULL)
        kerf_json_set(flags, "permissions", kerf_json_object("allow", cJSON_CreateArray(), NULL));
    cJSON_AddItemToArray(kerf_json_get(kerf_json_get(flags, "permissions"), "allow"),
                         kerf_json_string(parsed.text));
    return TRUE;
}

static gboolean
on_add_dir(const char *flag G_GNUC_UNUSED, const char *folder, gpointer data, GError **error)
{
    g_autofree char *expanded = kerf_path_expand(folder);
    g_autofree char *path = g_canonicalize_filename(expanded, NULL);
    if (!g_utf8_validate(path, -1, NULL) || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "--add-dir: %s is not a folder with a UTF-8 name", folder);
    cJSON *flags = kerf_json_get(((KerfInvocation *)data)->session, "flags");
    if (kerf_json_get(flags, "add_dirs") == NULL)
        kerf_json_set(flags, "add_dirs", cJSON_CreateArray());
    cJSON_AddItemToArray(kerf_json_get(flags, "add_dirs"), kerf_json_string(path));
    return TRUE;
}

static gboolean
on_trust(const char *flag G_GNUC_UNUSED, const char *value G_GNUC_UNUSED, gpointer data,
         GError **error G_GNUC_UNUSED)
{
    kerf_json_set(((KerfInvocation *)data)->session, "trust", kerf_json_string("yes"));
    return TRUE;
}

static gboolean
on_mode(const char *flag, const char *value G_GNUC_UNUSED, gpointer data, GError **error)
{
    cJSON *session = ((KerfInvocation *)data)->session;
    const char *mode = flag + strlen("--");
    if (strcmp(kerf_json_get_string(session, "mode", mode), mode) != 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "Give only one of --auto and --plan");
    kerf_json_set(session, "mode", kerf_json_string(mode));
    return TRUE;
}

static gboolean
on_review(const char *flag, const char *value G_GNUC_UNUSED, gpointer data,
          GError **error G_GNUC_UNUSED)
{
    kerf_json_set(kerf_json_get(((KerfInvocation *)data)->session, "flags"), "review",
                  kerf_json_string(strcmp(flag, "--review") == 0 ? "on" : "off"));
    return TRUE;
}

static gboolean
on_resume(const char *flag, const char *id, gpointer data, GError **error)
{
    cJSON *session = ((KerfInvocation *)data)->session;
    if (kerf_json_get(session, "resume") != NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "Give only one of --continue and --resume");
    gboolean latest = strcmp(flag, "--continue") == 0 || strcmp(flag, "-c") == 0;
    kerf_json_set(session, "resume",
                  latest ? kerf_json_bool(TRUE) : kerf_json_string(id ? id : ""));
    return TRUE;
}

static void
blank_key(char **argv)
{
    for (; *argv != NULL && strcmp(*argv, "--") != 0; argv++) {
        char *key = strcmp(*argv, "--api-key") == 0         ? argv[1]
                    : g_str_has_prefix(*argv, "--api-key=") ? strchr(*argv, '=') + 1
                                                            : NULL;
        if (key != NULL)
            memset(key, '*', strlen(key));
    }
}

/* GOption would take any word after --local, a prompt too. A model's file is told by its name. */
static gboolean
names_weights(const char *word)
{
    const char *extension = word != NULL ? strrchr(word, '.') : NULL;
    return extension != NULL && g_ascii_strcasecmp(extension, ".gguf") == 0 && *word != '-' &&
           (strpbrk(word, " \t\n") == NULL || g_file_test(word, G_FILE_TEST_EXISTS));
}

static void
take_weights(KerfInvocation *invocation, char **arguments)
{
    for (; *arguments != NULL && strcmp(*arguments, "--") != 0; arguments++) {
        char *joined = g_str_has_prefix(*arguments, "--local=") ? strchr(*arguments, '=') : NULL;
        if (joined != NULL) {
            g_free(invocation->weights);
            invocation->weights = joined[1] != '\0' ? g_strdup(joined + 1) : NULL;
            *joined = '\0';
        } else if (strcmp(*arguments, "--local") == 0 && names_weights(arguments[1])) {
            g_free(invocation->weights);
            invocation->weights = arguments[1];
            arguments[1] = g_strdup("--local");
        }
    }
}

static gboolean
check_local(const KerfInvocation *invocation, GError **error)
{
    g_autoptr(cJSON) rivals = kerf_json_pick(kerf_json_get(invocation->session, "flags"), "model",
                                             "base_url", "api_key", NULL);
    return !invocation->local || kerf_json_first(rivals) == NULL ||
           kerf_fail(error, KERF_ERROR_INVALID,
                     "--local sets --model, --base-url and --api-key itself. To choose its model, "
                     "write --local FILE.gguf");
}

/* Values are taken as file names are, as bytes, since the locale may be C. */
static GOptionGroup *
make_group(KerfInvocation *invocation)
{
    const GOptionEntry entries[] = {
        { "auto", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_mode },
        { "plan", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_mode },
        { "allow", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, .arg_data = on_allow },
        { "add-dir", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, .arg_data = on_add_dir },
        { "trust", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_trust },
        { "review", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_review },
        { "no-review", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_review },
        { "continue", 'c', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, .arg_data = on_resume },
        { "resume", 'r', G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
          .arg_data = on_resume },
        { "json", 0, 0, G_OPTION_ARG_NONE, .arg_data = &invocation->json },
        { "local", 0, 0, G_OPTION_ARG_NONE, .arg_data = &invocation->local },
        { "yes", 0, 0, G_OPTION_ARG_NONE, .arg_data = &invocation->yes },
        { "list", 0, 0, G_OPTION_ARG_NONE, .arg_data = &invocation->list },
        { "profile", 0, 0, G_OPTION_ARG_FILENAME, .arg_data = &invocation->profile },
        { "help", 'h', 0, G_OPTION_ARG_NONE, .arg_data = &invocation->help },
        { "version", 'V', 0, G_OPTION_ARG_NONE, .arg_data = &invocation->version },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &invocation->words },
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *group = g_option_group_new("kerf", "", "", invocation, NULL);
    g_option_group_add_entries(group, entries);
    for (gsize i = 0; i < G_N_ELEMENTS(setting_flags); i++) {
        const GOptionEntry entry[] = {
            { setting_flags[i].flag, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
              .arg_data = on_setting },
            G_OPTION_ENTRY_NULL,
        };
        g_option_group_add_entries(group, entry);
    }
    return group;
}

gboolean
kerf_invocation_parse(KerfInvocation *invocation, char **argv, GError **error)
{
    g_autofree char *cwd = g_get_current_dir();
    /* A name that is not UTF-8 would not survive JSON, and a deleted folder is reported as "/". */
    gboolean usable = g_utf8_validate(cwd, -1, NULL) && strcmp(cwd, "/") != 0;
    *invocation =
        (KerfInvocation){ .session = kerf_json_object("cwd", kerf_json_string(usable ? cwd : "."),
                                                      "flags", cJSON_CreateObject(), NULL) };
    g_auto(GStrv) arguments = g_strdupv(argv);
    blank_key(argv);
    take_weights(invocation, arguments);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_main_group(context, make_group(invocation));
    if (!g_option_context_parse_strv(context, &arguments, error) || !check_local(invocation, error))
        return FALSE;
    const char *profile = g_getenv("KERF_PROFILE");
    if (invocation->profile == NULL)
        invocation->profile =
            g_strdup(profile != NULL && *profile ? profile : KERF_DEFAULT_PROFILE);
    if (invocation->words == NULL)
        invocation->words = g_new0(char *, 1);
    return kerf_settings_check_flags(kerf_json_get(invocation->session, "flags"), error);
}

void
kerf_invocation_clear(KerfInvocation *invocation)
{
    g_strfreev(invocation->words);
    g_free(invocation->profile);
    g_free(invocation->weights);
    cJSON_Delete(invocation->session);
}
