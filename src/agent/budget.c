#include "agent/budget.h"

#define QUESTION_ID "kerf-budget"

enum { SUBAGENT_STEPS = 50 };

struct KerfMeter {
    cJSON *prices;
    GMutex lock;
    double dollars;
};

cJSON *
kerf_budget_prices(const cJSON *settings)
{
    const cJSON *input = kerf_json_get(settings, "price_input");
    const cJSON *output = kerf_json_get(settings, "price_output");
    const cJSON *cached = kerf_json_get(settings, "price_cache_read");
    if (input == NULL || output == NULL)
        return NULL;
    return kerf_json_object("input", kerf_json_copy(input), "output", kerf_json_copy(output),
                            "cache_read", kerf_json_copy(cached != NULL ? cached : input), NULL);
}

KerfMeter *
kerf_meter_new(const cJSON *settings)
{
    KerfMeter *meter = g_new0(KerfMeter, 1);
    meter->prices = kerf_budget_prices(settings);
    g_mutex_init(&meter->lock);
    return meter;
}

void
kerf_meter_free(KerfMeter *meter)
{
    cJSON_Delete(meter->prices);
    g_mutex_clear(&meter->lock);
    g_free(meter);
}

void
kerf_meter_reset(KerfMeter *meter)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&meter->lock);
    meter->dollars = 0;
}

static double
price_of(const KerfMeter *meter, const char *kind, double tokens)
{
    return MAX(tokens, 0) * kerf_json_get_double(meter->prices, kind, 0) / 1e6;
}

void
kerf_meter_add(KerfMeter *meter, const cJSON *usage)
{
    double cached = kerf_json_get_double(usage, "cache_read", 0);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&meter->lock);
    meter->dollars += price_of(meter, "input", kerf_json_get_double(usage, "input", 0) - cached) +
                      price_of(meter, "cache_read", cached) +
                      price_of(meter, "output", kerf_json_get_double(usage, "output", 0));
}

char *
kerf_budget_spent(const KerfAgent *agent, gint64 steps)
{
    if (steps >= (agent->role != NULL ? SUBAGENT_STEPS
                                      : kerf_json_get_int(agent->settings, "max_iterations", 0)))
        return g_strdup_printf("Paused after %" G_GINT64_FORMAT " steps (max_iterations).", steps);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&agent->meter->lock);
    double dollars = agent->meter->dollars;
    if (dollars >= kerf_json_get_double(agent->settings, "max_cost", G_MAXDOUBLE))
        return g_strdup_printf("Paused after spending $%.2f (max_cost).", dollars);
    return NULL;
}

gboolean
kerf_budget_renew(const KerfAgent *agent, const char *why, GCancellable *cancellable)
{
    if (!kerf_gate_is_attended(agent->gate))
        return FALSE;
    g_autoptr(cJSON) answer = kerf_gate_ask(
        agent->gate, &(KerfTicket){ QUESTION_ID, .cancellable = cancellable },
        kerf_json_object("kind", kerf_json_string("budget"), "question", kerf_json_string("Go on?"),
                         "why", kerf_json_string(why), NULL));
    kerf_meter_reset(agent->meter);
    return kerf_json_get_bool(answer, "allow", FALSE);
}

gboolean
kerf_budget_is_question(const char *call_id)
{
    return g_strcmp0(call_id, QUESTION_ID) == 0;
}
