#include "provider/anthropic/anthropic.h"
#include "provider/chat/chat.h"
#include "provider/gemini/gemini.h"
#include "provider/ollama/ollama.h"
#include "provider/responses/responses.h"

#include <string.h>

/* In `expected`, ' stands for ". Nothing is sent. */
static void
assert_written(const KerfWire *wire, const char *base_url, const char *model, const char *effort,
               const char *expected)
{
    static const char history[] =
        "[{\"type\":\"assistant\",\"text\":\"A\"},{\"type\":\"user\",\"text\":\"U\"}]";
    g_autoptr(cJSON) settings = kerf_json_object(
        "model", kerf_json_string(model), "base_url", kerf_json_string(base_url), "api_key",
        kerf_json_string("key"), "effort", kerf_json_string(effort), NULL);
    g_autoptr(KerfEndpoint) endpoint =
        kerf_endpoint_new(settings, wire->style, wire->default_base_url, wire->path, NULL);
    g_autoptr(cJSON) records = kerf_json_parse(history, -1, NULL);
    g_autofree char *body = wire->write_request(endpoint, &(KerfRequest){ 0 }, records);
    if (strstr(g_strdelimit(body, "\"", '\''), expected) == NULL)
        g_error("%s at effort %s: %s lacks %s", model, effort, body, expected);
}

static void
test_effort_fits_the_model(void)
{
    static const struct {
        const KerfWire *wire;
        const char *model, *effort, *expected;
    } cases[] = {
        { &kerf_wire_chat, "m", "default", "true},'messages'" },
        { &kerf_wire_chat, "m", "off", "'reasoning_effort':'none'" },
        { &kerf_wire_responses, "gpt-4.1", "default", "'store':false,'input'" },
        { &kerf_wire_responses, "gpt-6-sol", "default", "'reasoning':{'summary':'auto'}" },
        { &kerf_wire_responses, "gpt-6-sol", "off", "'reasoning':{'effort':'none'},'input'" },
        { &kerf_wire_responses, "m", "xhigh", "{'effort':'xhigh','summary':'auto'}" },
        { &kerf_wire_anthropic, "claude-opus-4-6", "default", "'summarized'},'messages'" },
        { &kerf_wire_anthropic, "claude-fable-5-1", "max", "'output_config':{'effort':'max'}" },
        { &kerf_wire_anthropic, "claude-fable-5-1", "off", "00,'output_config':{'effort':'low'}" },
        { &kerf_wire_anthropic, "claude-haiku-4-5", "default", "32000,'messages'" },
        { &kerf_wire_anthropic, "claude-sonnet-4-20250514", "low", "'budget_tokens':2048" },
        { &kerf_wire_anthropic, "m", "max", "'budget_tokens':24000" },
        { &kerf_wire_anthropic, "m", "off", "'thinking':{'type':'disabled'}" },
        { &kerf_wire_gemini, "gemma-3", "default", "'generationConfig':{}" },
        { &kerf_wire_gemini, "gemini-3.8-flash", "default", "{'includeThoughts':true}" },
        { &kerf_wire_gemini, "gemini-3.8-flash", "max", "'thinkingLevel':'HIGH'" },
        { &kerf_wire_gemini, "gemini-3.8-flash", "off", "false,'thinkingLevel':'LOW'" },
        { &kerf_wire_gemini, "gemini-3.5-flash-lite", "off", "'thinkingLevel':'MINIMAL'" },
        { &kerf_wire_gemini, "gemini-2.5-flash", "off", "'thinkingBudget':0" },
        { &kerf_wire_gemini, "gemini-2.5-pro", "off", "'thinkingBudget':128" },
        { &kerf_wire_ollama, "m", "default", "{'num_ctx':32768},'messages'" },
        { &kerf_wire_ollama, "m", "off", "'think':false" },
        { &kerf_wire_ollama, "m", "high", "'think':true" },
        { &kerf_wire_ollama, "gpt-oss:20b", "off", "'think':'low'" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_written(cases[i].wire, NULL, cases[i].model, cases[i].effort, cases[i].expected);
}

static void
test_vendors_have_their_dialects(void)
{
    static const char *const cases[][4] = {
        { "https://openrouter.ai/api/v1", "m", "low", "true,'reasoning':{'effort':'low'}" },
        { "https://openrouter.ai/api/v1", "m", "default", "'content':'U'" },
        { "https://openrouter.ai/api/v1", "a/claude-5", "default", "'text':'U','cache_control'" },
        { "https://api.deepseek.com", "m", "off", "'thinking':{'type':'disabled'},'messages'" },
        { "https://api.deepseek.com", "m", "default", "'content':'A','reasoning_content':''" },
        { "https://api.groq.com/openai/v1", "m", "max", "true,'reasoning_effort':'high'" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_written(&kerf_wire_chat, cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
}

static void
test_gemini_has_the_model_in_its_address(void)
{
    g_autoptr(cJSON) settings =
        kerf_json_object("model", kerf_json_string("models/a b/c?"), "base_url",
                         kerf_json_string("http://h/v?x=1"), NULL);
    const KerfWire *wire = &kerf_wire_gemini;
    g_autoptr(KerfEndpoint) endpoint =
        kerf_endpoint_new(settings, wire->style, wire->default_base_url, wire->path, NULL);
    g_assert_cmpstr(endpoint->url, ==,
                    "http://h/v/models/a%20b%2Fc%3F:streamGenerateContent?x=1&alt=sse");
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/requests/effort-fits-the-model", test_effort_fits_the_model);
    g_test_add_func("/requests/vendors-have-their-dialects", test_vendors_have_their_dialects);
    g_test_add_func("/requests/gemini-has-the-model-in-its-address",
                    test_gemini_has_the_model_in_its_address);
    return g_test_run();
}
