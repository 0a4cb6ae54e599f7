/* queries_access.c: edits rules, and forwards the sandbox's ports. */
#include "base/error.h"
#include "session/query.h"

static cJSON *
list_rules(const KerfQuery *query, GError **error)
{
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(query->parts->rules, error);
    if (entries == NULL)
        return NULL;
    cJSON *rules = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const KerfRuleEntry *entry = entries->pdata[i];
        cJSON_AddItemToArray(rules,
                             kerf_json_object("rule", kerf_json_string(entry->rule.text), "verdict",
                                              kerf_json_string(kerf_verdict_name(entry->verdict)),
                                              "source", kerf_json_string(entry->source), NULL));
    }
    return kerf_json_object("rules", rules, NULL);
}

static cJSON *
set_rule(const KerfQuery *query, GError **error)
{
    const char *name = kerf_json_get_string(query->members, "verdict", NULL);
    KerfVerdict verdict = name != NULL ? kerf_verdict_parse(name, error) : KERF_VERDICT_NONE;
    const char *text = kerf_json_get_string(query->members, "rule", "");
    g_auto(KerfRule) rule = { 0 };
    if (verdict != KERF_VERDICT_NONE && kerf_rule_parse(&rule, text, NULL) &&
        rule.kind == KERF_RULE_TOOL &&
        !kerf_tools_match(query->parts->agent.registry, rule.pattern)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "No tool is named %s.", rule.pattern);
        return NULL;
    }
    if ((name != NULL && verdict == KERF_VERDICT_NONE) ||
        !kerf_rulebook_set(query->parts->rules,
                           kerf_json_get_string(query->members, "source", KERF_RULES_HERE), verdict,
                           text, error))
        return NULL;
    return list_rules(query, error);
}

static cJSON *
forward(const KerfQuery *query, GError **error)
{
    gint64 port = kerf_json_get_int(query->members, "port", 0);
    gint64 host_port = kerf_json_get_int(query->members, "host_port", port);
    if (MIN(port, host_port) < 0 || MAX(port, host_port) > G_MAXUINT16) {
        kerf_fail(error, KERF_ERROR_INVALID, "A port is a number from 1 to %d.", G_MAXUINT16);
        return NULL;
    }
    KerfWorkspace *workspace = query->parts->agent.workspace;
    KerfForwarding change = { port, host_port, kerf_json_get_bool(query->members, "stop", FALSE) };
    cJSON *ports = workspace->ops->forward(workspace, change, error);
    return ports != NULL ? kerf_json_object("ports", ports, NULL) : NULL;
}

const KerfQueryKind kerf_queries_access[] = {
    { "rules", list_rules },
    { "set_rule", set_rule },
    { "forward", forward },
    { NULL, NULL },
};
