/* containers.c: most of what kerf's threads share is in containers of GLib's and cJSON's, whose
 * reads and writes the sanitizer cannot see. Each call here counts as one, of the container. */
#include "interpose.h"

#include <cJSON.h>

/* What the compiler itself calls for an access. */
void watch_read(const void *address) __asm__("__tsan_read1");
void watch_write(const void *address) __asm__("__tsan_write1");

#define USES(how, container, type, name, parameters, arguments)                                    \
    type(name) parameters                                                                          \
    {                                                                                              \
        const void *watched = (container);                                                         \
        if (watched != NULL)                                                                       \
            watch_##how(watched);                                                                  \
        return REAL(name) arguments;                                                               \
    }

/* The members are those that kerf also reads directly. */
#define CHILDREN(json) ((json) != NULL ? &(json)->child : NULL)

/* clang-format off */
USES(write, t, gboolean, g_hash_table_insert, (GHashTable *t, gpointer k, gpointer v), (t, k, v))
USES(write, t, gboolean, g_hash_table_replace, (GHashTable *t, gpointer k, gpointer v), (t, k, v))
USES(write, t, gboolean, g_hash_table_add, (GHashTable *t, gpointer k), (t, k))
USES(write, t, gboolean, g_hash_table_remove, (GHashTable *t, gconstpointer k), (t, k))
USES(write, t, void, g_hash_table_remove_all, (GHashTable *t), (t))
USES(read, t, gpointer, g_hash_table_lookup, (GHashTable *t, gconstpointer k), (t, k))
USES(read, t, gboolean, g_hash_table_contains, (GHashTable *t, gconstpointer k), (t, k))
USES(read, t, guint, g_hash_table_size, (GHashTable *t), (t))
USES(read, t, void, g_hash_table_iter_init, (GHashTableIter *i, GHashTable *t), (i, t))

USES(write, &q->length, void, g_queue_push_tail, (GQueue *q, gpointer d), (q, d))
USES(write, &q->length, void, g_queue_push_head, (GQueue *q, gpointer d), (q, d))
USES(write, &q->length, gpointer, g_queue_pop_head, (GQueue *q), (q))
USES(write, &q->length, gboolean, g_queue_remove, (GQueue *q, gconstpointer d), (q, d))
USES(read, &q->length, gpointer, g_queue_peek_head, (GQueue *q), (q))
USES(read, &q->length, gint, g_queue_index, (GQueue *q, gconstpointer d), (q, d))

USES(write, &a->len, void, g_ptr_array_add, (GPtrArray *a, gpointer d), (a, d))
USES(write, &a->len, gboolean, g_ptr_array_remove, (GPtrArray *a, gpointer d), (a, d))
USES(write, &a->len, gpointer, g_ptr_array_remove_index, (GPtrArray *a, guint i), (a, i))
USES(write, &a->len, void, g_ptr_array_set_size, (GPtrArray *a, gint n), (a, n))
USES(write, &a->len, GArray *, g_array_append_vals, (GArray *a, gconstpointer d, guint n), (a, d, n))

USES(write, CHILDREN(j), cJSON_bool, cJSON_AddItemToArray, (cJSON *j, cJSON *v), (j, v))
USES(write, CHILDREN(j), cJSON_bool, cJSON_AddItemToObject, (cJSON *j, const char *k, cJSON *v), (j, k, v))
USES(write, CHILDREN(j), cJSON *, cJSON_DetachItemViaPointer, (cJSON *j, cJSON *v), (j, v))
USES(read, CHILDREN(j), cJSON *, cJSON_GetObjectItemCaseSensitive, (const cJSON *j, const char *k), (j, k))
USES(read, CHILDREN(j), cJSON *, cJSON_Duplicate, (const cJSON *j, cJSON_bool deep), (j, deep))
USES(read, CHILDREN(j), char *, cJSON_PrintUnformatted, (const cJSON *j), (j))
/* clang-format on */
