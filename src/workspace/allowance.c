#include "workspace/allowance.h"

#include "base/paths.h"
#include "base/setting.h"
#include "sandbox/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const level_names[] = {
    [KERF_SANDBOX_NONE] = "none",
    [KERF_SANDBOX_BASIC] = "basic",
    [KERF_SANDBOX_FULL] = "full",
};

const char *
kerf_sandbox_level_name(KerfSandboxLevel level)
{
    return level_names[level];
}

static KerfSandboxLevel
level_named(const char *name)
{
    KerfSandboxLevel level = KERF_SANDBOX_NONE;
    while (level < KERF_SANDBOX_FULL && strcmp(name, level_names[level]) != 0)
        level++;
    return level;
}

static gint64
most_of_the_memory(void)
{
    return ((gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20) * 3 / 4;
}

static gboolean
holds_a_key(const cJSON *settings, const char *name)
{
    const char *value = g_getenv(name);
    for (const KerfSetting *setting = kerf_setting_table(); setting->name != NULL; setting++) {
        const char *key = kerf_json_get_string(settings, setting->name, NULL);
        if (setting->type == KERF_SETTING_SECRET && value != NULL &&
            (g_strcmp0(name, setting->variable) == 0 || g_strcmp0(value, key) == 0))
            return TRUE;
    }
    return FALSE;
}

static GStrv
variables_to_pass(const cJSON *settings, GPtrArray *notices)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    g_auto(GStrv) names = kerf_json_get_strv(settings, "pass_env");
    for (char **name = names; *name != NULL; name++) {
        const char *fault = strpbrk(*name, "*?= ") != NULL ? "is not the name of one variable"
                            : holds_a_key(settings, *name) ? "holds a model's key"
                                                           : NULL;
        if (fault == NULL)
            g_strv_builder_add(passed, *name);
        else
            g_ptr_array_add(notices, g_strdup_printf("pass_env: %.*s %s, so it is not passed.",
                                                     (int)strcspn(*name, "="), *name, fault));
    }
    return g_strv_builder_end(passed);
}

static GStrv
folders_to_open(const char *root, const KerfLineage *lineage, const cJSON *settings,
                GPtrArray *notices)
{
    GPtrArray *folders = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_add(folders, g_strdup(root));
    KERF_JSON_FOREACH(name, kerf_json_get(settings, "add_dirs")) {
        g_autofree char *expanded = kerf_path_expand(name->valuestring);
        g_autofree char *meant =
            g_canonicalize_filename(expanded, kerf_lineage_origin(lineage, root));
        g_autofree char *path = kerf_lineage_carry(lineage, meant);
        g_autofree char *real = realpath(path, NULL);
        if (real == NULL || !g_file_test(real, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(notices, g_strdup_printf("add_dirs: %s is not a folder.", path));
        else if (!kerf_path_is_within(real, root) &&
                 !g_strv_contains((const char *const *)folders->pdata, real))
            g_ptr_array_add(folders, g_steal_pointer(&real));
    }
    return (GStrv)g_ptr_array_free(folders, FALSE);
}

KerfAllowance *
kerf_allowance_new(const char *root, const KerfLineage *lineage, const cJSON *settings,
                   GPtrArray *notices)
{
    KerfAllowance *allowance = g_new(KerfAllowance, 1);
    *allowance = (KerfAllowance){
        .level = level_named(kerf_json_get_string(settings, "sandbox", "")),
        .max_processes = kerf_json_get_int(settings, "max_processes", G_MAXINT32),
        .max_megabytes = kerf_json_get_int(settings, "max_memory_mb", most_of_the_memory()),
        .folders = folders_to_open(root, lineage, settings, notices),
        .lineage = lineage,
        .variables = variables_to_pass(settings, notices),
    };
    return allowance;
}

void
kerf_allowance_free(KerfAllowance *allowance)
{
    g_strfreev(allowance->folders);
    g_strfreev(allowance->variables);
    g_free(allowance);
}

char *
kerf_allowance_explain(const KerfAllowance *allowance, const char *limit)
{
    gboolean memory = strcmp(limit, KERF_LIMIT_MEMORY) == 0;
    return g_strdup_printf("kerf: the command was killed for using more than %" G_GINT64_FORMAT
                           " %s. The setting %s changes that limit.\n",
                           memory ? allowance->max_megabytes : allowance->max_processes,
                           memory ? "MB of memory" : "processes and threads",
                           memory ? "max_memory_mb" : "max_processes");
}
