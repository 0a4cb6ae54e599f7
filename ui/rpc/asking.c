#include "rpc/asking.h"

#include "base/text.h"

#define ALLOW "Allow once"
#define REJECT "Reject"

gboolean
kerf_asking_is_kind(const cJSON *approval, const char *kind)
{
    return g_str_equal(kerf_json_get_string(approval, "kind", ""), kind);
}

/* `keep` is as in kerf_text_visible. */
static void
add_line(GString *text, const char *label, const char *line, const char *keep)
{
    g_autofree char *shown = kerf_text_visible(line, keep);
    g_string_append_printf(text, "%s%s\n", label, shown);
}

static void
add_member(GString *text, const char *label, const cJSON *member)
{
    if (cJSON_IsString(member))
        add_line(text, label, member->valuestring, "\n\t");
    KERF_JSON_FOREACH(item, member)
        add_line(text, label, cJSON_IsString(item) ? item->valuestring : "", "");
}

static void
add_file(GString *text, const cJSON *file, gboolean with_hunks)
{
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "%s %s %s", kerf_json_get_string(file, "status", ""),
                    kerf_json_get_string(file, "kind", ""), kerf_json_get_string(file, "path", ""));
    if (kerf_json_get(file, "from") != NULL)
        g_string_append_printf(title, ", from %s", kerf_json_get_string(file, "from", ""));
    if (kerf_json_get(file, "new_mode") != NULL)
        g_string_append_printf(title, ", mode %s to %s", kerf_json_get_string(file, "old_mode", ""),
                               kerf_json_get_string(file, "new_mode", ""));
    if (kerf_json_get(file, "new_size") != NULL)
        g_string_append_printf(title, ", %s, %.0f to %.0f bytes",
                               kerf_json_get(file, "binary") ? "binary" : "too large to show",
                               kerf_json_get_double(file, "old_size", 0),
                               kerf_json_get_double(file, "new_size", 0));
    add_line(text, "", title->str, "");
    KERF_JSON_FOREACH(hunk, with_hunks ? kerf_json_get(file, "hunks") : NULL) {
        g_string_append_printf(text, "@@ -%.0f +%.0f @@\n",
                               kerf_json_get_double(hunk, "old_start", 0),
                               kerf_json_get_double(hunk, "new_start", 0));
        KERF_JSON_FOREACH(line, kerf_json_get(hunk, "lines"))
            add_line(text, "", cJSON_IsString(line) ? line->valuestring : "", "\t");
    }
}

char *
kerf_asking_details(const cJSON *approval, gboolean with_hunks)
{
    static const char *const labels[][2] = {
        { "why", "" },
        { "obstacle", "" },
        { "command", "$ " },
        { "cwd", "In: " },
        { "env", "With: " },
        { "path", "Path: " },
        { "host", "Host: " },
        { "tool", "Tool: " },
        { "arguments", "Arguments: " },
        { "items", "" },
        { "git", "In git: " },
        { "deleted", "Deletes: " },
        { "warnings", "Warning: " },
    };
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++)
        add_member(text, labels[i][1], kerf_json_get(approval, labels[i][0]));
    if (kerf_json_get_bool(approval, "outside", FALSE))
        g_string_append(text, "It would run outside the sandbox.\n");
    if (kerf_json_get_int(approval, "exit_code", 0) != 0)
        g_string_append_printf(text, "It exited with %.0f.\n",
                               kerf_json_get_double(approval, "exit_code", 0));
    KERF_JSON_FOREACH(file, kerf_json_get(approval, "files"))
        add_file(text, file, with_hunks);
    return g_strchomp(g_string_free(text, FALSE));
}

char *
kerf_asking_always(const cJSON *approval)
{
    g_auto(GStrv) rules = kerf_json_get_strv(approval, "always");
    g_autofree char *all = g_strjoinv(", ", rules), *shown = kerf_text_visible(all, "");
    return *rules != NULL ? g_strconcat("Always allow ", shown, NULL) : NULL;
}

cJSON *
kerf_asking_answer(const cJSON *approval, gboolean allow)
{
    return kerf_json_typed("answer", "id", kerf_json_copy(kerf_json_get(approval, "id")), "allow",
                           kerf_json_bool(allow), NULL);
}

cJSON *
kerf_asking_unattended(const cJSON *approval)
{
    cJSON *answer = kerf_asking_answer(approval, FALSE);
    kerf_json_set(answer, "unattended", kerf_json_bool(TRUE));
    return answer;
}

/* Takes `options`, which may be NULL. */
static cJSON *
text_field(const char *title, cJSON *options)
{
    return kerf_json_typed("string", "title", kerf_json_string(title), "enum", options, NULL);
}

/* Older clients know no list of several choices, so each is a field. */
static cJSON *
question_fields(const cJSON *approval)
{
    const cJSON *options = kerf_json_get(approval, "options");
    gboolean multiple = kerf_json_get_bool(approval, "multiple", FALSE);
    cJSON *fields = cJSON_CreateObject();
    int index = 0;
    KERF_JSON_FOREACH(option, multiple ? options : NULL) {
        g_autofree char *key = g_strdup_printf("option_%d", index++);
        kerf_json_set(fields, key,
                      kerf_json_typed("boolean", "title", kerf_json_copy(option), "default",
                                      kerf_json_bool(FALSE), NULL));
    }
    if (options != NULL && !multiple)
        kerf_json_set(fields, "choice", text_field("Choice", kerf_json_copy(options)));
    kerf_json_set(fields, "text", text_field(options != NULL ? "Your own answer" : "Answer", NULL));
    return fields;
}

static cJSON *
read_question(const cJSON *approval, const cJSON *content)
{
    cJSON *choices = cJSON_CreateArray();
    int index = 0;
    KERF_JSON_FOREACH(option, kerf_json_get(approval, "options")) {
        g_autofree char *key = g_strdup_printf("option_%d", index);
        if (kerf_json_get_bool(content, key, FALSE) ||
            cJSON_Compare(option, kerf_json_get(content, "choice"), TRUE))
            cJSON_AddItemToArray(choices, kerf_json_int(index));
        index++;
    }
    const char *text = kerf_json_get_string(content, "text", "");
    cJSON *answer = kerf_asking_answer(approval, choices->child != NULL || *text != '\0');
    kerf_json_set(answer, "choices", choices);
    kerf_json_set(answer, "text", *text != '\0' ? kerf_json_string(text) : NULL);
    return answer;
}

/* A client may accept a form by itself if that needs no input, so the decision is required. */
static cJSON *
schema_of(const cJSON *approval)
{
    if (kerf_asking_is_kind(approval, "question"))
        return kerf_json_typed("object", "properties", question_fields(approval), NULL);
    if (kerf_asking_is_kind(approval, "edit")) {
        cJSON *field = text_field(kerf_json_get_string(approval, "name", "Text"), NULL);
        kerf_json_set(field, "default", kerf_json_copy(kerf_json_get(approval, "text")));
        return kerf_json_typed("object", "properties", kerf_json_object("text", field, NULL), NULL);
    }
    g_autofree char *always = kerf_asking_always(approval);
    cJSON *decisions = kerf_json_strv((const char *[]){ ALLOW, REJECT, always, NULL });
    return kerf_json_typed("object", "properties",
                           kerf_json_object("decision", text_field("Decision", decisions), "reason",
                                            text_field("If you reject it, why", NULL), NULL),
                           "required", kerf_json_strv((const char *[]){ "decision", NULL }), NULL);
}

cJSON *
kerf_asking_form(const cJSON *approval)
{
    g_autofree char *details = kerf_asking_details(approval, TRUE);
    g_autofree char *question =
        kerf_text_visible(kerf_json_get_string(approval, "question", ""), "\n");
    return kerf_json_object("mode", kerf_json_string("form"), "message",
                            kerf_json_printf("%s%s%s", question, *details ? "\n\n" : "", details),
                            "requestedSchema", schema_of(approval), NULL);
}

cJSON *
kerf_asking_read_form(const cJSON *approval, const cJSON *result)
{
    const cJSON *content = kerf_json_get(result, "content");
    if (!g_str_equal(kerf_json_get_string(result, "action", ""), "accept"))
        return kerf_asking_answer(approval, FALSE);
    if (kerf_asking_is_kind(approval, "question"))
        return read_question(approval, content);

    const char *decision = kerf_json_get_string(content, "decision", "");
    g_autofree char *always = kerf_asking_always(approval);
    gboolean for_good = g_strcmp0(decision, always) == 0;
    gboolean is_edit = kerf_asking_is_kind(approval, "edit");
    gboolean allow = is_edit || for_good || g_str_equal(decision, ALLOW);
    const char *words = is_edit ? "text" : "reason";
    cJSON *answer = kerf_asking_answer(approval, allow);
    kerf_json_set(answer, "always", kerf_json_bool(for_good));
    kerf_json_set(answer, words, kerf_json_string(kerf_json_get_string(content, words, NULL)));
    return answer;
}
