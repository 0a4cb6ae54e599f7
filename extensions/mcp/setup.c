#include "setup.h"

#include "base/error.h"
#include "base/paths.h"

enum {
    CONNECT_MS = 30 * 1000,
    CALL_MS = 10 * 60 * 1000,
    MOST_SECONDS = 3600, /* Some clients count a timeout in seconds, and others in milliseconds. */
    LONGEST_MS = 24 * 3600 * 1000,
    SHORTEST_SECRET = 6,
};

typedef struct {
    McpSetup *setup;
    char **variables;
    const char *member; /* the name of the one being expanded */
    GError *error;
} Reader;

static void
note_secret(McpSetup *setup, const char *name, const char *value)
{
    const char *last_word = strrchr(value, ' '); /* as after "Bearer" */
    value =
        last_word != NULL && g_ascii_strcasecmp(name, "authorization") == 0 ? last_word + 1 : value;
    g_autofree char *password = NULL;
    if (g_uri_split_with_user(value, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED, NULL, NULL,
                              &password, NULL, NULL, NULL, NULL, NULL, NULL, NULL) &&
        password != NULL)
        note_secret(setup, "password", password);
    if (strlen(value) >= SHORTEST_SECRET &&
        g_regex_match_simple("key|token|secret|passw|authorization|credential|cookie", name,
                             G_REGEX_CASELESS, 0))
        g_ptr_array_add(setup->secrets, g_strdup(value));
}

static gboolean
substitute(const GMatchInfo *match, GString *text, gpointer data)
{
    Reader *reader = data;
    g_autofree char *name = g_match_info_fetch(match, 1), *fallback = g_match_info_fetch(match, 2);
    const char *value = g_environ_getenv(reader->variables, name);
    if (fallback != NULL && *fallback != '\0' && (value == NULL || *value == '\0'))
        value = fallback + strlen(":-");
    if (value == NULL) {
        if (reader->error == NULL)
            kerf_fail(&reader->error, KERF_ERROR_INVALID, "The variable %s is not set.", name);
        return TRUE;
    }
    note_secret(reader->setup, name, value);
    note_secret(reader->setup, reader->member, value);
    g_string_append(text, value);
    return FALSE;
}

/* A copy of `value` with the variables filled in. */
static cJSON *
expand(Reader *reader, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        g_autoptr(GRegex) variable =
            g_regex_new("\\$\\{(?:env:)?([\\w:-]+?)(:-[^}]*)?\\}", 0, 0, NULL);
        reader->member = value->string != NULL ? value->string : "";
        g_autofree char *text = reader->variables == NULL
                                    ? g_strdup(value->valuestring)
                                    : g_regex_replace_eval(variable, value->valuestring, -1, 0, 0,
                                                           substitute, reader, NULL);
        note_secret(reader->setup, reader->member, text);
        return kerf_json_string(text);
    }
    cJSON *copy = cJSON_Duplicate(value, FALSE);
    KERF_JSON_FOREACH(item, value) {
        if (cJSON_IsObject(value))
            cJSON_AddItemToObject(copy, item->string, expand(reader, item));
        else
            cJSON_AddItemToArray(copy, expand(reader, item));
    }
    return copy;
}

/* The first of the members named in `keys`, in any letter case, if it is of one of the `types`. */
static const cJSON *
find(Reader *reader, const cJSON *entry, const char *keys, int types, const char *expected)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name != NULL; name++) {
        const cJSON *value = cJSON_GetObjectItem(entry, *name);
        if (value == NULL || cJSON_IsNull(value))
            continue;
        if ((value->type & types) != 0)
            return value;
        if (reader->error == NULL)
            kerf_fail(&reader->error, KERF_ERROR_INVALID, "\"%s\" must be %s.", *name, expected);
    }
    return NULL;
}

static cJSON *
read_table(Reader *reader, const cJSON *entry, const char *keys)
{
    return expand(reader, find(reader, entry, keys, cJSON_Object, "an object"));
}

static cJSON *
read_text(Reader *reader, const cJSON *entry, const char *keys)
{
    return expand(reader, find(reader, entry, keys, cJSON_String, "a string"));
}

static void
add_words(const char *home, cJSON *argv, const cJSON *words)
{
    if (cJSON_IsString(words)) {
        g_autofree char *word = kerf_path_expand_for(home, words->valuestring);
        cJSON_AddItemToArray(argv, kerf_json_string(word));
    } else if (cJSON_IsArray(words)) {
        KERF_JSON_FOREACH(word, words)
            add_words(home, argv, word);
    } else if (words != NULL) {
        g_autofree char *word = kerf_json_print(words);
        cJSON_AddItemToArray(argv, kerf_json_string(word));
    }
}

static cJSON *
read_program(Reader *reader, const cJSON *entry)
{
    const char *home = g_environ_getenv(reader->variables, "userHome");
    home = home != NULL ? home : g_get_home_dir();
    g_autoptr(cJSON) command =
        expand(reader, find(reader, entry, "command", cJSON_String | cJSON_Array, "a string"));
    g_autoptr(cJSON) args = expand(reader, find(reader, entry, "args", cJSON_Array, "a list"));
    g_autoptr(cJSON) cwd = read_text(reader, entry, "cwd");
    g_autofree char *folder = cwd != NULL ? kerf_path_expand_for(home, cwd->valuestring) : NULL;
    cJSON *argv = cJSON_CreateArray();
    add_words(home, argv, command);
    if (argv->child == NULL && reader->error == NULL)
        kerf_fail(&reader->error, KERF_ERROR_INVALID,
                  "It needs a \"command\", or a \"url\" for HTTP.");
    add_words(home, argv, args);
    KERF_JSON_FOREACH(word, argv) {
        g_auto(GStrv) header = g_strsplit(word->valuestring, ":", 2);
        if (header[0] != NULL && header[1] != NULL &&
            g_regex_match_simple("^[\\w-]+$", header[0], 0, 0))
            note_secret(reader->setup, header[0], g_strstrip(header[1]));
        g_auto(GStrv) option = g_strsplit(word->valuestring, "=", 2);
        if (*word->valuestring == '-' && (option[1] != NULL || word->next != NULL))
            note_secret(reader->setup, option[0],
                        option[1] != NULL ? option[1] : word->next->valuestring);
    }
    return kerf_json_object("argv", argv, "env", read_table(reader, entry, "env environment"),
                            "cwd", kerf_json_string(folder), NULL);
}

static cJSON *
read_address(Reader *reader, const cJSON *entry, const cJSON *written)
{
    cJSON *url = expand(reader, written);
    const char *text = url != NULL ? g_strstrip(url->valuestring) : "",
               *scheme = g_uri_peek_scheme(text);
    if (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0 && reader->error == NULL)
        kerf_fail(&reader->error, KERF_ERROR_INVALID,
                  "It needs a \"url\" that starts with http:// or https://.");
    if (strpbrk(text, "?@") != NULL)
        note_secret(reader->setup, "secret", text);
    return kerf_json_object("url", url, "headers", read_table(reader, entry, "headers"), "oauth",
                            expand(reader, cJSON_GetObjectItem(entry, "oauth")), NULL);
}

static McpTransportKind
read_transport(Reader *reader, const cJSON *entry, gboolean has_url)
{
    const cJSON *type = find(reader, entry, "transport type", cJSON_String, "a string");
    if (type == NULL)
        return has_url ? MCP_HTTP : MCP_STDIO;
    if (g_regex_match_simple("^(http|remote|streamable[-_]?http)$", type->valuestring,
                             G_REGEX_CASELESS, 0))
        return MCP_HTTP;
    if (g_ascii_strcasecmp(type->valuestring, "sse") == 0)
        return MCP_SSE;
    if (!g_regex_match_simple("^(stdio|local)$", type->valuestring, G_REGEX_CASELESS, 0) &&
        reader->error == NULL)
        kerf_fail(&reader->error, KERF_ERROR_INVALID, "\"%s\" must be stdio, http or sse.",
                  type->string);
    return MCP_STDIO;
}

static void
read_entry(Reader *reader, const cJSON *entry)
{
    McpSetup *setup = reader->setup;
    const int truth = cJSON_True | cJSON_False;
    setup->disabled = cJSON_IsTrue(find(reader, entry, "disabled", truth, "true or false")) ||
                      cJSON_IsFalse(find(reader, entry, "enabled", truth, "true or false"));
    const cJSON *timeout = find(reader, entry, "timeout", cJSON_Number, "a number");
    double wait = timeout != NULL ? timeout->valuedouble : 0;
    if (wait > 0)
        setup->connect_ms = setup->call_ms =
            (gint64)(wait <= MOST_SECONDS ? wait * 1000 : MIN(wait, LONGEST_MS));

    const cJSON *url = find(reader, entry, "url serverUrl httpUrl", cJSON_String, "a string");
    setup->transport = read_transport(reader, entry, url != NULL);
    setup->members = setup->transport == MCP_STDIO ? read_program(reader, entry)
                                                   : read_address(reader, entry, url);
    kerf_json_set(setup->members, "protocolVersion", read_text(reader, entry, "protocolVersion"));
}

/* So that one secret inside another does not leave the rest of that showing. */
static int
longest_first(gconstpointer a, gconstpointer b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

McpSetup *
mcp_setup_new(const char *name, const cJSON *entry, char **variables)
{
    McpSetup *setup = g_new(McpSetup, 1);
    *setup = (McpSetup){ g_strdup(name), .connect_ms = CONNECT_MS, .call_ms = CALL_MS,
                         .secrets = g_ptr_array_new_with_free_func(g_free) };
    Reader reader = { setup, .variables = variables };
    read_entry(&reader, cJSON_IsObject(entry) ? entry : NULL);
    g_ptr_array_sort(setup->secrets, longest_first);
    setup->fault = reader.error != NULL ? g_strdup(reader.error->message) : NULL;
    g_clear_error(&reader.error);
    return setup;
}

void
mcp_setup_free(McpSetup *setup)
{
    g_free(setup->name);
    g_free(setup->fault);
    cJSON_Delete(setup->members);
    g_ptr_array_unref(setup->secrets);
    g_free(setup);
}

char *
mcp_setup_hide(const McpSetup *setup, const char *text)
{
    char *hidden = g_strdup(text);
    for (guint i = 0; i < setup->secrets->len; i++) {
        g_auto(GStrv) between = g_strsplit(hidden, setup->secrets->pdata[i], -1);
        g_free(hidden);
        hidden = g_strjoinv("(hidden)", between);
    }
    return hidden;
}
