/* env.c: the routes of the workspace plane. It grants leases, and hands requests to their ops. */
#include "base/error.h"
#include "env/codec.h"
#include "env/link.h"
#include "peer/wire.h"
#include "serve/lease.h"

enum { MOST_LEASES = 64, MOST_REMEMBERED = 4096, LONGEST_ID = 64, FS_MB = 768, COMMAND_MB = 128 };

typedef struct {
    const KerfServing *serving;
    GMutex opening; /* for `shared` */
    KerfLease *shared;

    GMutex lock; /* for the rest */
    GCond answered;
    GHashTable *leases;
    GHashTable *answers; /* by "id": {result} or {error}, or NULL while it is at work */
    GQueue oldest;       /* the ids of those that are done */
} Env;

static cJSON *
describe(const KerfLease *lease)
{
    KerfWorkspace *workspace = lease->workspace;
    const KerfSandboxState *sandbox = workspace->sandbox;
    cJSON *facts = workspace->ops->describe(workspace);
    kerf_json_set(facts, "root", kerf_codec_name(workspace->root));
    kerf_json_set(facts, "folders", kerf_codec_strv(workspace->folders));
    kerf_json_set(facts, "home", kerf_codec_name(workspace->home));
    kerf_json_set(facts, "umask", kerf_json_int(workspace->umask));
    kerf_json_set(facts, "sandbox",
                  kerf_json_object("level", kerf_json_string(sandbox->name), "reason",
                                   kerf_json_string(sandbox->reason), "advice",
                                   kerf_json_string(sandbox->advice), "warning",
                                   kerf_json_string(sandbox->warning), NULL));
    kerf_json_set(facts, "notices", kerf_codec_names(lease->notices));
    return facts;
}

static KerfLease *
find_lease(Env *env, const cJSON *body, GError **error)
{
    if (kerf_json_get(body, "lease") == NULL) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&env->opening);
        if (env->shared == NULL)
            env->shared = kerf_lease_new(env->serving, 0, TRUE, error);
        return env->shared != NULL ? kerf_lease_ref(env->shared) : NULL;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&env->lock);
    KerfLease *lease = g_hash_table_lookup(env->leases, kerf_json_get_string(body, "lease", ""));
    if (lease != NULL)
        return kerf_lease_ref(lease);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, KERF_LEASE_LAPSED);
    return NULL;
}

static cJSON *
show(gpointer env, KerfExchange *exchange G_GNUC_UNUSED, GError **error)
{
    g_autoptr(KerfLease) lease = find_lease(env, NULL, error);
    return lease != NULL ? describe(lease) : NULL;
}

static gboolean
enter(Env *env, char *id, KerfLease *lease, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&env->lock);
    return g_hash_table_size(env->leases) < MOST_LEASES
               ? g_hash_table_insert(env->leases, id, lease)
               : kerf_fail(error, KERF_ERROR_BUSY,
                           "This kerf serve is at its limit of %d clients of its workspace.",
                           MOST_LEASES);
}

static cJSON *
grant(gpointer data, KerfExchange *exchange, GError **error)
{
    Env *env = data;
    g_autofree char *id = g_uuid_string_random();
    gint64 hops = kerf_json_get_int(kerf_exchange_body(exchange), "hops", 0);
    g_autoptr(KerfLease) lease = kerf_lease_new(env->serving, hops, FALSE, error);
    if (lease == NULL || !enter(env, id, lease, error))
        return NULL;
    cJSON *facts = describe(lease);
    kerf_json_set(facts, "lease", kerf_json_string(id));
    kerf_exchange_tell(exchange, facts);
    kerf_await_either(kerf_exchange_gone(exchange), NULL, -1);

    g_mutex_lock(&env->lock);
    g_hash_table_remove(env->leases, id);
    g_mutex_unlock(&env->lock);
    g_cancellable_cancel(lease->ended);
    return cJSON_CreateObject();
}

/* Returns TRUE for an id that is new. For another, there is a `result` or an error. */
static gboolean
claim(Env *env, const KerfOp *op, const char *id, cJSON **result, GError **error)
{
    if (strlen(id) > LONGEST_ID)
        return kerf_fail(error, KERF_ERROR_INVALID, "\"id\" has at most %d bytes.", LONGEST_ID);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&env->lock);
    if (!g_hash_table_contains(env->answers, id))
        return g_hash_table_insert(env->answers, g_strdup(id), NULL);
    if (op->traits & KERF_OP_UNREPEATED)
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "The link was lost as the command started. It may have done part of its "
                         "work, and was not started again.");
    const cJSON *answer;
    while ((answer = g_hash_table_lookup(env->answers, id)) == NULL &&
           g_hash_table_contains(env->answers, id))
        g_cond_wait(&env->answered, &env->lock);
    *result = kerf_json_copy(kerf_json_get(answer, "result"));
    return *result == NULL && kerf_wire_fail(kerf_json_get(answer, "error"), error);
}

static void
remember(Env *env, const char *id, const cJSON *result, const GError *error)
{
    cJSON *answer = kerf_json_object("result", kerf_json_copy(result), "error",
                                     error != NULL ? kerf_wire_error(error) : NULL, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&env->lock);
    g_hash_table_insert(env->answers, g_strdup(id), answer);
    g_queue_push_tail(&env->oldest, g_strdup(id));
    if (env->oldest.length > MOST_REMEMBERED) {
        g_autofree char *forgotten = g_queue_pop_head(&env->oldest);
        g_hash_table_remove(env->answers, forgotten);
    }
    g_cond_broadcast(&env->answered);
}

static cJSON *
run_once(Env *env, const KerfOp *op, const KerfLeased *request, GError **error)
{
    const char *id = kerf_json_get_string(request->body, "id", NULL);
    if (id == NULL || !(op->traits & (KERF_OP_REPLAYED | KERF_OP_UNREPEATED)))
        return op->run(request, error);
    cJSON *result = NULL;
    if (!claim(env, op, id, &result, error))
        return result;
    GError *fault = NULL;
    result = op->run(request, &fault);
    remember(env, id, op->traits & KERF_OP_REPLAYED ? result : NULL, fault);
    if (fault != NULL)
        g_propagate_error(error, fault);
    return result;
}

static cJSON *
dispatch(Env *env, const KerfOp *op, KerfExchange *exchange, GError **error)
{
    const char *name = kerf_exchange_wildcard(exchange);
    const cJSON *body = kerf_exchange_body(exchange);
    while (op->name != NULL && !g_str_equal(op->name, name))
        op++;
    if (op->name == NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "This kerf serve has no operation named %s.", name);
        return NULL;
    }
    if (op->traits & KERF_OP_OWN_LEASE && kerf_json_get(body, "lease") == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s needs a \"lease\", from /api/env/lease.", name);
        return NULL;
    }
    g_autoptr(KerfLease) lease = find_lease(env, body, error);
    return lease != NULL
               ? run_once(env, op,
                          &(KerfLeased){ lease, lease->workspace, exchange, body, env->serving },
                          error)
               : NULL;
}

static cJSON *
on_files(gpointer env, KerfExchange *exchange, GError **error)
{
    return dispatch(env, kerf_ops_fs, exchange, error);
}

static cJSON *
on_command(gpointer env, KerfExchange *exchange, GError **error)
{
    return dispatch(env, kerf_ops_command, exchange, error);
}

static cJSON *
on_fetch(gpointer env, KerfExchange *exchange, GError **error)
{
    return dispatch(env, kerf_ops_fetch, exchange, error);
}

static gpointer
open_area(const KerfServing *serving)
{
    Env *env = g_new(Env, 1);
    *env = (Env){ serving, .leases = g_hash_table_new(g_str_hash, g_str_equal),
                  .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                   (GDestroyNotify)cJSON_Delete) };
    g_mutex_init(&env->opening);
    g_mutex_init(&env->lock);
    g_cond_init(&env->answered);
    return env;
}

static void
close_area(gpointer data)
{
    Env *env = data;
    g_clear_pointer(&env->shared, kerf_lease_unref);
    g_hash_table_unref(env->leases);
    g_hash_table_unref(env->answers);
    g_queue_clear_full(&env->oldest, g_free);
    g_mutex_clear(&env->opening);
    g_mutex_clear(&env->lock);
    g_cond_clear(&env->answered);
    g_free(env);
}

static const KerfRoute routes[] = {
    { "GET", "/api/env", .handle = show },
    { "POST", "/api/env/lease", .handle = grant },
    { "POST", "/api/fs/*", on_files, .most_mb = FS_MB },
    { "POST", "/api/command/*", on_command, .most_mb = COMMAND_MB },
    { "POST", "/api/fetch", on_fetch, .most_mb = COMMAND_MB },
    { 0 },
};

const KerfArea kerf_area_env = { routes, open_area, close_area };
