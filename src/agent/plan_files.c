#include "agent/plan_files.h"

#include "agent/markdown_files.h"
#include "agent/plan_text.h"
#include "base/error.h"
#include "base/text.h"

#define FOLDER ".agents/plans"

char *
kerf_plan_file_create(KerfWorkspace *workspace, const char *name, const char *text, GError **error)
{
    g_autofree char *slug = kerf_text_slug(name, "plan");
    for (int number = 1;; number++) {
        g_autoptr(GError) fault = NULL;
        g_autofree char *file = number == 1 ? g_strconcat(slug, ".md", NULL)
                                            : g_strdup_printf("%s-%d.md", slug, number);
        char *path =
            workspace->ops->save_own(workspace, "plans", file, text, KERF_SAVE_SHARED, &fault);
        if (path == NULL && fault->code == KERF_ERROR_CONFLICT)
            continue;
        if (path == NULL)
            g_propagate_error(error, g_steal_pointer(&fault));
        return path;
    }
}

static char *
read_text(KerfWorkspace *workspace, const char *path, GError **error)
{
    g_autofree char *folder = g_build_filename(workspace->root, FOLDER, NULL);
    return kerf_markdown_file_read(workspace, path, folder, KERF_PLAN_MOST_BYTES, error);
}

static cJSON *
read_plan(KerfWorkspace *workspace, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(FOLDER, file, NULL);
    g_autofree char *text = read_text(workspace, path, error);
    cJSON *plan = text != NULL ? kerf_plan_read(text, error) : NULL;
    if (plan != NULL)
        kerf_json_set(plan, "path", kerf_json_string(path));
    else
        g_prefix_error(error, "%s: ", path);
    return plan;
}

char *
kerf_plan_file_update(KerfWorkspace *workspace, const char *path, const char *old, const char *text,
                      GError **error)
{
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *name = kerf_markdown_file_stem(file);
    g_autofree char *inside = g_build_filename(FOLDER, file, NULL);
    g_autofree char *there = read_text(workspace, inside, NULL);
    return g_strcmp0(there, old) == 0
               ? workspace->ops->save_own(workspace, "plans", file, text,
                                          KERF_SAVE_SHARED | KERF_SAVE_REPLACE, error)
               : kerf_plan_file_create(workspace, name, text, error);
}

cJSON *
kerf_plan_file_load(KerfWorkspace *workspace, const char *name, GError **error)
{
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *wanted = kerf_markdown_file_stem(base);
    g_autofree char *slug = kerf_text_slug(wanted, "");
    g_auto(GStrv) files = kerf_markdown_file_list(workspace, FOLDER);
    const char *found = NULL;
    for (char **file = files; *file != NULL; file++) {
        g_autofree char *stem = kerf_markdown_file_stem(*file);
        if (g_str_equal(stem, wanted))
            return read_plan(workspace, *file, error);
        if (g_ascii_strcasecmp(stem, wanted) == 0 || g_str_equal(stem, slug))
            found = *file;
    }
    if (found != NULL)
        return read_plan(workspace, found, error);
    kerf_fail(error, KERF_ERROR_NOT_FOUND,
              "There is no plan \"%s\" in " FOLDER ". /plan list names them.", name);
    return NULL;
}

cJSON *
kerf_plan_file_list(KerfWorkspace *workspace)
{
    g_auto(GStrv) files = kerf_markdown_file_list(workspace, FOLDER);
    cJSON *list = cJSON_CreateArray();
    for (char **file = files; *file != NULL; file++) {
        g_autoptr(cJSON) plan = read_plan(workspace, *file, NULL);
        g_autofree char *name = kerf_markdown_file_stem(*file);
        const char *goal = kerf_json_get_string(plan, "goal", plan != NULL ? "" : "(not a plan)");
        cJSON_AddItemToArray(list, kerf_json_object("name", kerf_json_string(name), "goal",
                                                    kerf_json_string(goal), NULL));
    }
    return list;
}
