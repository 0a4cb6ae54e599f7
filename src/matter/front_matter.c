#include "matter/front_matter.h"

#include "base/error.h"
#include "base/text.h"

#include <yaml.h>

enum { MOST_BRACKETS = 64 }; /* libyaml takes quadratic time over their depth */
enum { MOST_FIELDS = 1000 };

static cJSON *
convert(yaml_document_t *document, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE)
        return kerf_json_string((const char *)node->data.scalar.value);
    if (node->type != YAML_SEQUENCE_NODE)
        return NULL;
    cJSON *list = cJSON_CreateArray();
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        const yaml_node_t *member = yaml_document_get_node(document, *item);
        if (member->type == YAML_SCALAR_NODE)
            cJSON_AddItemToArray(list, convert(document, member));
    }
    return list;
}

/* The value in "name: value", or NULL. */
static cJSON *
parse_entry(const char *entry)
{
    int brackets = 0;
    for (const char *at = entry; (at = strpbrk(at, "[{")) != NULL; at++)
        brackets++;
    yaml_parser_t parser;
    yaml_document_t document;
    cJSON *value = NULL;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)entry, strlen(entry));
    if (brackets <= MOST_BRACKETS && yaml_parser_load(&parser, &document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        if (root != NULL && root->type == YAML_MAPPING_NODE &&
            root->data.mapping.pairs.start < root->data.mapping.pairs.top)
            value =
                convert(&document,
                        yaml_document_get_node(&document, root->data.mapping.pairs.start->value));
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return value;
}

/* Compiling takes longer than reading a file does, so each is kept for the process. */
static GRegex *
compiled(GRegex **kept, const char *pattern)
{
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW,
                                            G_REGEX_MATCH_NEWLINE_LF, NULL));
    return *kept;
}

/* People write "description: Use when: x", which is no YAML. So each entry is parsed by itself, and
 * one that does not parse is taken as it stands. */
cJSON *
kerf_front_matter_read(const char *text, const char **body, GError **error)
{
    static GRegex *rule, *entry_start;
    g_autoptr(GMatchInfo) match = NULL;
    int first, opened, closing, closed;
    *body = text += strspn(text, " \t\n");
    if (!g_regex_match(compiled(&rule, "^---[ \\t]*$"), text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &first, &opened) || first > 0)
        return cJSON_CreateObject();
    if (!g_match_info_next(match, NULL) || !g_match_info_fetch_pos(match, 0, &closing, &closed)) {
        kerf_fail(error, KERF_ERROR_INVALID, "Its front matter has no closing line of \"---\".");
        return NULL;
    }
    *body = text + closed;

    g_autoptr(GString) matter = g_string_new_len(text + opened, closing - opened);
    g_string_replace(matter, "\u00A0", " ", 0); /* as pasted from a web page */
    g_auto(GStrv) entries =
        g_regex_split(compiled(&entry_start, "\\n(?=[A-Za-z][\\w -]{0,40}:)"), matter->str, 0);
    /* The first entry is what comes before any name. */
    if (g_strv_length(entries) > MOST_FIELDS + 1) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "Its front matter has over %d fields.", MOST_FIELDS);
        return NULL;
    }
    cJSON *fields = cJSON_CreateObject();
    for (char **entry = entries; *entry != NULL; entry++) {
        char *colon = g_ascii_isalpha(**entry) ? strchr(*entry, ':') : NULL;
        if (colon == NULL)
            continue;
        g_autofree char *name =
            g_strdelimit(g_strchomp(g_ascii_strdown(*entry, colon - *entry)), "- ", '_');
        cJSON *value = parse_entry(*entry);
        kerf_json_set(fields, name,
                      value != NULL ? value : kerf_json_string(g_strstrip(colon + 1)));
    }
    return fields;
}

char *
kerf_markdown_file_clean(const char *bytes)
{
    g_autofree char *text =
        g_utf8_make_valid(bytes + kerf_text_bom_length(bytes, strlen(bytes)), -1);
    static GRegex *line_end;
    return g_regex_replace_literal(compiled(&line_end, "\r\n?"), text, -1, 0, "\n", 0, NULL);
}
