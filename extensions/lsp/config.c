#include "config.h"

#include "base/error.h"
#include "base/json_file.h"
#include "base/paths.h"

#include <string.h>

#define WORKSPACE_FILE ".lsp.json"

enum { MOST_SERVERS = 64 };

static const struct {
    const char *ids, *command, *args, *extensions, *watched, *options;
} built_in[] = {
    { "c cpp", "clangd", "--log=error", "c h cc cpp cxx hh hpp hxx",
      "compile_commands.json compile_flags.txt", NULL },
    { "python", "pyright-langserver", "--stdio", "py pyi", "pyproject.toml pyrightconfig.json",
      NULL },
    { "typescript javascript", "typescript-language-server", "--stdio",
      "ts tsx mts cts js jsx mjs cjs", "tsconfig.json jsconfig.json package.json",
      /* The syntax server answers first, but knows only the open file. */
      "{\"disableAutomaticTypingAcquisition\":true,\"tsserver\":{\"useSyntaxServer\":\"never\"}}" },
    { "go", "gopls", "", "go", "go.mod go.sum go.work", "{\"pullDiagnostics\":true}" },
    { "rust", "rust-analyzer", "", "rs", "Cargo.toml Cargo.lock", NULL },
    { "java", "jdtls", "", "java", "pom.xml build.gradle build.gradle.kts", NULL },
};

/* Extensions whose language is not their server's first id. */
static const char *const dialects[][2] = {
    { "cc cpp cxx hh hpp hxx", "cpp" },
    { "js mjs cjs", "javascript" },
    { "jsx", "javascriptreact" },
    { "tsx", "typescriptreact" },
};

typedef enum { TEXT, TEXTS, OBJECT, NUMBER, CHOICE } Shape;

static const char *const shape_names[] = { "a text", "a list of texts", "an object", "a number",
                                           "true, false or a list of language ids" };

typedef struct {
    const char *name;
    Shape shape;
} Member;

static const Member file_members[] = {
    { "autoStart", CHOICE }, { "autoInjectDiagnostics", CHOICE },
    { "lombokJar", TEXT },   { "servers", OBJECT },
    { "$schema", TEXT },     { 0 },
};

static const Member server_members[] = {
    { "command", TEXT },     { "args", TEXTS },
    { "env", OBJECT },       { "initializationOptions", OBJECT },
    { "settings", OBJECT },  { "extensions", TEXTS },
    { "timeoutMs", NUMBER }, { 0 },
};

static cJSON *
words_of(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return kerf_json_strv((const char *const *)words);
}

gboolean
lsp_list_has(const cJSON *list, const char *word)
{
    KERF_JSON_FOREACH(item, list) {
        if (cJSON_IsString(item) && g_ascii_strcasecmp(item->valuestring, word) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean
has_shape(const cJSON *value, Shape shape)
{
    gboolean texts = cJSON_IsArray(value);
    KERF_JSON_FOREACH(item, value)
        texts = texts && cJSON_IsString(item);
    const gboolean fits[] = { cJSON_IsString(value), texts, cJSON_IsObject(value),
                              cJSON_IsNumber(value), texts || cJSON_IsBool(value) };
    return fits[shape];
}

static void
merge(KerfCall *call, cJSON *into, const cJSON *given, const Member *members, const char *where)
{
    if (!cJSON_IsObject(given))
        kerf_call_warn(call, "%s must be an object.", where);
    KERF_JSON_FOREACH(value, cJSON_IsObject(given) ? given : NULL) {
        const Member *member = members;
        while (member->name != NULL && g_ascii_strcasecmp(member->name, value->string) != 0)
            member++;
        if (member->name == NULL)
            kerf_call_warn(call, "%s: \"%s\" is not known, and is ignored.", where, value->string);
        else if (!has_shape(value, member->shape))
            kerf_call_warn(call, "%s: \"%s\" must be %s.", where, member->name,
                           shape_names[member->shape]);
        else
            kerf_json_set(into, member->name, kerf_json_copy(value));
    }
}

static cJSON *
setup_for(cJSON *setups, const char *given)
{
    KERF_JSON_FOREACH(setup, setups) {
        if (lsp_list_has(kerf_json_get(setup, "ids"), given))
            return setup;
    }
    if (*given == '\0' || cJSON_GetArraySize(setups) == MOST_SERVERS)
        return NULL;
    g_autofree char *id = g_ascii_strdown(given, -1);
    cJSON *setup = kerf_json_object("ids", words_of(id), "extensions", words_of(id), NULL);
    kerf_json_set(setups, id, setup);
    return setup;
}

static void
add_file(KerfCall *call, cJSON *setups, cJSON *options, const cJSON *file, const char *path)
{
    merge(call, options, file, file_members, path);
    g_autoptr(cJSON) servers = kerf_json_steal(options, "servers");
    KERF_JSON_FOREACH(entry, servers) {
        g_autofree char *where = g_strdup_printf("%s: the server \"%s\"", path, entry->string);
        cJSON *setup = setup_for(setups, entry->string);
        if (setup == NULL) {
            kerf_call_warn(call, "%s is left out: each needs a name, and at most %d are used.",
                           where, MOST_SERVERS);
            continue;
        }
        /* Another program would not understand the usual one's arguments. */
        if (cJSON_IsFalse(entry) || cJSON_GetObjectItem(entry, "command") != NULL) {
            kerf_json_set(setup, "command", NULL);
            kerf_json_set(setup, "args", NULL);
        }
        if (!cJSON_IsFalse(entry))
            merge(call, setup, entry, server_members, where);
    }
}

static cJSON *
chooses(const cJSON *choice, const cJSON *setup, gboolean fallback)
{
    gboolean chosen = choice != NULL ? cJSON_IsTrue(choice) : fallback;
    KERF_JSON_FOREACH(id, kerf_json_get(setup, "ids"))
        chosen = chosen || lsp_list_has(choice, id->valuestring);
    return kerf_json_bool(chosen);
}

static char *
own_file(KerfCall *call)
{
    g_autoptr(cJSON) info = kerf_call_request(call, "session.info", NULL, NULL);
    return g_build_filename(kerf_json_get_string(info, "config", ""), "lsp.json", NULL);
}

cJSON *
lsp_config_read(KerfCall *call)
{
    cJSON *setups = cJSON_CreateObject();
    for (gsize i = 0; i < G_N_ELEMENTS(built_in); i++) {
        cJSON *ids = words_of(built_in[i].ids);
        const char *options = built_in[i].options;
        kerf_json_set(setups, ids->child->valuestring,
                      kerf_json_object("ids", ids, "command", kerf_json_string(built_in[i].command),
                                       "args", words_of(built_in[i].args), "extensions",
                                       words_of(built_in[i].extensions), "watched",
                                       words_of(built_in[i].watched), "initializationOptions",
                                       options ? kerf_json_parse(options, -1, NULL) : NULL, NULL));
    }
    g_autoptr(GError) own_fault = NULL, fault = NULL;
    g_autofree char *path = own_file(call);
    g_autoptr(cJSON) options = cJSON_CreateObject(), own = kerf_json_file_read(path, &own_fault);
    if (own != NULL)
        add_file(call, setups, options, own, path);
    else
        kerf_call_warn(call, "%s", own_fault->message);

    g_autoptr(cJSON) trusted =
        kerf_call_request(call, "session.trusted_file",
                          kerf_json_object("path", kerf_json_string(WORKSPACE_FILE), NULL), NULL);
    g_autoptr(cJSON) shared =
        kerf_json_parse(kerf_json_get_string(trusted, "text", "{}"), -1, &fault);
    if (shared != NULL)
        add_file(call, setups, options, shared, WORKSPACE_FILE);
    else
        kerf_call_warn(call, WORKSPACE_FILE " is %s.", fault->message);

    KERF_JSON_FOREACH(setup, setups) {
        kerf_json_set(setup, "starts", chooses(kerf_json_get(options, "autoStart"), setup, FALSE));
        kerf_json_set(setup, "injects",
                      chooses(kerf_json_get(options, "autoInjectDiagnostics"), setup, TRUE));
    }
    kerf_json_set(kerf_json_get(setups, "java"), "lombokJar",
                  kerf_json_steal(options, "lombokJar"));
    return setups;
}

static cJSON *
object_in(cJSON *parent, const char *key)
{
    if (!cJSON_IsObject(cJSON_GetObjectItem(parent, key))) {
        cJSON_DeleteItemFromObject(parent, key);
        kerf_json_set(parent, key, cJSON_CreateObject());
    }
    return cJSON_GetObjectItem(parent, key);
}

static gboolean
set_members(cJSON *file, gpointer data, GError **error G_GNUC_UNUSED)
{
    const char *id = kerf_json_get_string(data, "id", NULL);
    cJSON *object = id != NULL ? object_in(object_in(file, "servers"), id) : file;
    KERF_JSON_FOREACH(member, kerf_json_get(data, "members")) {
        cJSON_DeleteItemFromObject(object, member->string);
        kerf_json_set(object, member->string, kerf_json_copy(member));
    }
    return TRUE;
}

gboolean
lsp_config_save(KerfCall *call, const char *id, cJSON *members, GError **error)
{
    g_autofree char *path = own_file(call);
    g_autoptr(cJSON) change =
        kerf_json_object("id", kerf_json_string(id), "members", members, NULL);
    return kerf_json_file_edit(path, set_members, change, error);
}

const char *
lsp_setup_language(const cJSON *setup, const char *path)
{
    const char *dot = strrchr(path, '.');
    const cJSON *extensions = kerf_json_get(setup, "extensions");
    if (dot == NULL || kerf_json_get(setup, "command") == NULL ||
        !(lsp_list_has(extensions, dot + 1) || lsp_list_has(extensions, dot)))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(dialects); i++) {
        g_autoptr(cJSON) theirs = words_of(dialects[i][0]);
        if (lsp_list_has(theirs, dot + 1))
            return dialects[i][1];
    }
    return setup->string;
}

char *
lsp_config_place(KerfCall *call, const char *path)
{
    g_autoptr(cJSON) info = kerf_call_request(call, "session.info", NULL, NULL);
    g_autofree char *expanded = kerf_path_expand_for(kerf_json_get_string(info, "home", ""), path);
    return g_canonicalize_filename(expanded, kerf_json_get_string(info, "cwd", "/"));
}

cJSON *
lsp_setup_argv(KerfCall *call, const cJSON *setup, GError **error)
{
    g_autofree char *program =
        kerf_call_find_program(call, kerf_json_get_string(setup, "command", ""), error);
    if (program == NULL)
        return NULL;
    cJSON *argv = kerf_json_strv((const char *const[]){ program, NULL });
    KERF_JSON_FOREACH(argument, kerf_json_get(setup, "args"))
        cJSON_AddItemToArray(argv, kerf_json_copy(argument));
    const char *lombok = kerf_json_get_string(setup, "lombokJar", NULL);
    g_autofree char *jar = lombok != NULL ? lsp_config_place(call, lombok) : NULL;
    if (jar != NULL)
        cJSON_AddItemToArray(argv, kerf_json_printf("--jvm-arg=-javaagent:%s", jar));
    return argv;
}
