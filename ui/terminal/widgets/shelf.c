#include "terminal/widgets/shelf.h"

#include "base/spool.h"

#include <malloc.h>

enum { SHORTEST_RUN = 64 };

/* Tight items may point to each other, so a run never ends between two. */
typedef struct {
    guint first, end;
    gboolean away;
    KerfSpooled copy; /* an array of {kind, item}, for each item that can be packed */
    guint packed;     /* how many it has */
} Run;

struct KerfShelf {
    GPtrArray *items; /* NULL where one is away */
    GArray *runs;
    GPtrArray *kinds; /* the ops of what has been packed */
    KerfSpool *spool;
};

static void
free_slot(gpointer item)
{
    if (item != NULL)
        kerf_item_free(item);
}

KerfShelf *
kerf_shelf_new(void)
{
    KerfShelf *shelf = g_new(KerfShelf, 1);
    *shelf =
        (KerfShelf){ g_ptr_array_new_with_free_func(free_slot),
                     g_array_new(FALSE, FALSE, sizeof(Run)), g_ptr_array_new(), kerf_spool_new() };
    return shelf;
}

void
kerf_shelf_free(KerfShelf *shelf)
{
    g_ptr_array_unref(shelf->items);
    g_array_unref(shelf->runs);
    g_ptr_array_unref(shelf->kinds);
    kerf_spool_free(shelf->spool);
    g_free(shelf);
}

void
kerf_shelf_add(KerfShelf *shelf, KerfItem *item)
{
    item->index = shelf->items->len;
    item->previous = item->index > 0 ? shelf->items->pdata[item->index - 1] : NULL;
    g_ptr_array_add(shelf->items, item);
}

guint
kerf_shelf_count(const KerfShelf *shelf)
{
    return shelf->items->len;
}

KerfItem *
kerf_shelf_peek(const KerfShelf *shelf, guint index)
{
    return shelf->items->pdata[index];
}

static void
bring_back(KerfShelf *shelf, Run *run)
{
    g_autoptr(cJSON) packs = kerf_spool_get(shelf->spool, run->copy);
    cJSON *pack = kerf_json_first(packs);
    run->away = FALSE;
    for (guint i = run->first; i < run->end; i++) {
        if (shelf->items->pdata[i] != NULL)
            continue;
        const KerfItemOps *kind = shelf->kinds->pdata[kerf_json_get_int(pack, "kind", 0)];
        KerfItem *item = kind->unpack(kerf_json_get(pack, "item"),
                                      i > run->first ? shelf->items->pdata[i - 1] : NULL);
        item->index = i;
        shelf->items->pdata[i] = item;
        pack = pack != NULL ? pack->next : NULL;
    }
}

static int
compare_with_run(const void *index, const void *run)
{
    return (*(guint *)index >= ((Run *)run)->end) - (*(guint *)index < ((Run *)run)->first);
}

KerfItem *
kerf_shelf_get(KerfShelf *shelf, guint index)
{
    if (shelf->items->pdata[index] == NULL)
        bring_back(shelf, bsearch(&index, shelf->runs->data, shelf->runs->len, sizeof(Run),
                                  compare_with_run));
    return shelf->items->pdata[index];
}

static KerfSpooled
store(KerfShelf *shelf, const Run *run)
{
    g_autoptr(cJSON) packs = cJSON_CreateArray();
    for (guint i = run->first; i < run->end; i++) {
        KerfItem *item = shelf->items->pdata[i];
        if (item->ops->pack == NULL)
            continue;
        guint kind = shelf->kinds->len;
        if (!g_ptr_array_find(shelf->kinds, item->ops, &kind))
            g_ptr_array_add(shelf->kinds, (gpointer)item->ops);
        cJSON_AddItemToArray(packs, kerf_json_object("kind", kerf_json_int(kind), "item",
                                                     item->ops->pack(item), NULL));
    }
    return kerf_spool_put(shelf->spool, packs);
}

static gboolean
send_away(KerfShelf *shelf, Run *run)
{
    guint packable = 0;
    for (guint i = run->first; i < run->end; i++) {
        if (kerf_shelf_peek(shelf, i)->flipped)
            return FALSE;
        packable += kerf_shelf_peek(shelf, i)->ops->pack != NULL;
    }
    /* An old item changes only by being erased, so otherwise an earlier copy still holds. */
    if (packable != run->packed)
        run->copy = store(shelf, run);
    run->packed = packable;
    run->away = TRUE;
    for (guint i = run->first; i < run->end; i++) {
        if (kerf_shelf_peek(shelf, i)->ops->pack != NULL)
            kerf_item_free(g_steal_pointer(&shelf->items->pdata[i]));
    }
    return TRUE;
}

static void
mark_runs(KerfShelf *shelf, guint end)
{
    GArray *runs = shelf->runs;
    Run run = { .first = runs->len > 0 ? g_array_index(runs, Run, runs->len - 1).end : 0 };
    for (run.end = run.first; run.end < end; run.end++) {
        if (run.end - run.first < SHORTEST_RUN || kerf_shelf_peek(shelf, run.end)->ops->tight)
            continue;
        g_array_append_val(runs, run);
        run.first = run.end;
    }
}

void
kerf_shelf_put_away(KerfShelf *shelf, guint end)
{
    mark_runs(shelf, end);
    gboolean freed = FALSE;
    for (guint i = 0; i < shelf->runs->len; i++) {
        Run *run = &g_array_index(shelf->runs, Run, i);
        if (!run->away && run->end <= end)
            freed |= send_away(shelf, run);
    }
    if (freed)
        malloc_trim(0);
}
