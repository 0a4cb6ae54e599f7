#include "session/ledger.h"

typedef struct Step Step;

/* The tops of two stacks, each of which goes on in its top's `before`. */
typedef struct {
    const Step *done, *undone;
} Stacks;

/* A turn, an undo or a redo. */
struct Step {
    const char *turn;
    GPtrArray *labels;
    gboolean weighty;
    Stacks before;
};

typedef struct {
    GHashTable *steps;    /* by turn */
    GHashTable *sessions; /* Stacks, by id */
} Ledger;

static void
free_step(gpointer step)
{
    g_ptr_array_unref(((Step *)step)->labels);
    g_free(step);
}

static void
clear_ledger(Ledger *ledger)
{
    g_hash_table_unref(ledger->steps);
    g_hash_table_unref(ledger->sessions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ledger, clear_ledger)

/* The user's own writes, such as exports, belong to no turn. */
static const char *
turn_of(const cJSON *label)
{
    return strcmp(kerf_json_get_string(label, "kind", ""), "pruned") != 0
               ? kerf_json_get_string(label, "turn", NULL)
               : NULL;
}

static Step *
add_step(Ledger *ledger, Stacks *stacks, const cJSON *label)
{
    Step *step = g_new(Step, 1);
    *step = (Step){ turn_of(label), g_ptr_array_new(), FALSE, *stacks };
    const char *kind = kerf_json_get_string(label, "kind", NULL);
    const Step *of = g_hash_table_lookup(ledger->steps, kerf_json_get_string(label, "of", ""));
    g_hash_table_insert(ledger->steps, (gpointer)step->turn, step);

    if (kind == NULL)
        stacks->done = step;
    else
        *stacks = of != NULL ? of->before : (Stacks){ 0 };
    if (g_strcmp0(kind, "undo") == 0)
        stacks->undone = step;
    return step;
}

static void
enter(Ledger *ledger, const cJSON *label)
{
    const char *session = kerf_json_get_string(label, "session", "");
    Stacks *stacks = g_hash_table_lookup(ledger->sessions, session);
    if (stacks == NULL)
        g_hash_table_insert(ledger->sessions, (gpointer)session, stacks = g_new0(Stacks, 1));
    Step *step = g_hash_table_lookup(ledger->steps, turn_of(label));
    step = step != NULL ? step : add_step(ledger, stacks, label);
    g_ptr_array_add(step->labels, (gpointer)label);

    if (kerf_json_get(label, "kind") == NULL &&
        (kerf_json_get_int(label, "changes", 0) > 0 || kerf_json_get(label, "asked") != NULL ||
         kerf_json_get(label, "lost") != NULL)) {
        step->weighty = TRUE;
        stacks->undone = NULL;
    }
}

static Ledger
read_ledger(const cJSON *labels)
{
    Ledger ledger = { g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_step),
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free) };
    KERF_JSON_FOREACH(label, labels) {
        if (turn_of(label) != NULL)
            enter(&ledger, label);
    }
    return ledger;
}

static void
prepend(cJSON *plan, const Step *step)
{
    for (guint i = step->labels->len; i-- > 0;) {
        const cJSON *label = step->labels->pdata[i];
        cJSON_InsertItemInArray(plan, 0, cJSON_CreateObjectReference(label->child));
    }
}

static gboolean
comes_first(const Step *top, const Step *rival)
{
    return g_strcmp0(top ? top->turn : NULL, rival ? rival->turn : NULL) > 0;
}

cJSON *
kerf_ledger_undo(const cJSON *labels)
{
    g_auto(Ledger) ledger = read_ledger(labels);
    const Step *step = NULL;
    GHashTableIter sessions;
    g_hash_table_iter_init(&sessions, ledger.sessions);
    for (gpointer stacks; g_hash_table_iter_next(&sessions, NULL, &stacks);)
        step = comes_first(((Stacks *)stacks)->done, step) ? ((Stacks *)stacks)->done : step;

    cJSON *plan = cJSON_CreateArray();
    for (; step != NULL; step = step->weighty ? NULL : step->before.done)
        prepend(plan, step);
    return plan;
}

cJSON *
kerf_ledger_redo(const cJSON *labels)
{
    g_auto(Ledger) ledger = read_ledger(labels);
    cJSON *plan = cJSON_CreateArray();
    GHashTableIter sessions;
    g_hash_table_iter_init(&sessions, ledger.sessions);
    for (gpointer stacks; g_hash_table_iter_next(&sessions, NULL, &stacks);) {
        if (((Stacks *)stacks)->undone != NULL)
            prepend(plan, ((Stacks *)stacks)->undone);
    }
    return plan;
}

cJSON *
kerf_ledger_since(const cJSON *labels, const char *turn)
{
    cJSON *plan = cJSON_CreateArray();
    KERF_JSON_FOREACH(label, labels) {
        if (g_strcmp0(turn_of(label), turn) >= 0)
            cJSON_AddItemReferenceToArray(plan, label);
    }
    return plan;
}
