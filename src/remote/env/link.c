#include "env/link.h"

#include "base/error.h"
#include "env/codec.h"

#include <poll.h>

#define KEEPS_ASKING (3 * G_TIME_SPAN_SECOND)
#define PAUSE (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const KerfPeer *peer;
    gint64 hops;
    GThread *thread;
    GCancellable *release;
    GCancellable *settled; /* one of the next two is set, and neither changes any more */
    cJSON *facts;
    GError *error;
    gint ended;
} Lease;

struct KerfLink {
    KerfPeer *peer;
    gint64 hops;
    cJSON *facts;
    GMutex lock;
    Lease *lease;
};

void
kerf_await_either(GCancellable *one, GCancellable *other, int ms)
{
    struct pollfd both[] = { { g_cancellable_get_fd(one), POLLIN, 0 },
                             { g_cancellable_get_fd(other), POLLIN, 0 } };
    TEMP_FAILURE_RETRY(poll(both, G_N_ELEMENTS(both), ms));
    g_cancellable_release_fd(one);
    g_cancellable_release_fd(other);
}

static gboolean
on_granted(cJSON *news, gpointer data)
{
    Lease *lease = data;
    if (lease->facts == NULL)
        lease->facts = kerf_json_copy(news);
    g_cancellable_cancel(lease->settled);
    return TRUE;
}

static gpointer
hold(gpointer data)
{
    Lease *lease = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) body = kerf_json_object("hops", kerf_json_int(lease->hops), NULL);
    KerfPeerRequest request = {
        .path = "/api/env/lease", .body = body, .on_news = on_granted, .data = lease
    };
    cJSON_Delete(kerf_peer_call(lease->peer, &request, lease->release, &error));
    if (lease->facts == NULL)
        kerf_fail(&lease->error, KERF_ERROR_FAILED, "%s",
                  error != NULL ? error->message : "The server gave no lease.");
    g_atomic_int_set(&lease->ended, TRUE);
    g_cancellable_cancel(lease->settled);
    return NULL;
}

static void
clear_lease(gpointer data)
{
    Lease *lease = data;
    g_cancellable_cancel(lease->release);
    g_thread_join(lease->thread);
    g_object_unref(lease->release);
    g_object_unref(lease->settled);
    cJSON_Delete(lease->facts);
    g_clear_error(&lease->error);
}

static void
unref_lease(Lease *lease)
{
    g_atomic_rc_box_release_full(lease, clear_lease);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lease, unref_lease)

static Lease *
latest_lease(KerfLink *link)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    if (link->lease == NULL || g_atomic_int_get(&link->lease->ended)) {
        g_clear_pointer(&link->lease, unref_lease);
        Lease *lease = link->lease = g_atomic_rc_box_new(Lease);
        *lease =
            (Lease){ link->peer, link->hops, .release = g_cancellable_new(), g_cancellable_new() };
        lease->thread = g_thread_new("kerf-lease", hold, lease);
    }
    return g_atomic_rc_box_acquire(link->lease);
}

/* The gate has made its decisions by these. */
static gboolean
is_same_place(const cJSON *then, const cJSON *now)
{
    return cJSON_Compare(kerf_json_get(then, "folders"), kerf_json_get(now, "folders"), TRUE) &&
           cJSON_Compare(kerf_json_get(kerf_json_get(then, "sandbox"), "level"),
                         kerf_json_get(kerf_json_get(now, "sandbox"), "level"), TRUE);
}

static Lease *
await_lease(KerfLink *link, GCancellable *cancellable, GError **error)
{
    g_autoptr(Lease) lease = latest_lease(link);
    if (!g_cancellable_is_cancelled(lease->settled))
        kerf_await_either(lease->settled, cancellable, -1);
    if (!g_cancellable_is_cancelled(lease->settled))
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    else if (lease->error != NULL)
        g_propagate_error(error, g_error_copy(lease->error));
    else if (link->facts != NULL && !is_same_place(link->facts, lease->facts))
        kerf_fail(error, KERF_ERROR_FAILED,
                  "%s now serves other folders, or has another sandbox. Start kerf again.",
                  kerf_peer_url(link->peer));
    else
        return g_steal_pointer(&lease);
    return NULL;
}

KerfLink *
kerf_link_dial(const char *url, gint64 hops, GError **error)
{
    KerfPeer *peer = kerf_peer_new(url, error);
    if (peer == NULL)
        return NULL;
    KerfLink *link = g_new0(KerfLink, 1);
    link->peer = peer;
    link->hops = hops;
    g_mutex_init(&link->lock);
    g_autoptr(Lease) lease = await_lease(link, NULL, error);
    if (lease != NULL)
        link->facts = kerf_json_copy(lease->facts);
    else
        g_clear_pointer(&link, kerf_link_free);
    return link;
}

void
kerf_link_free(KerfLink *link)
{
    g_clear_pointer(&link->lease, unref_lease);
    g_mutex_clear(&link->lock);
    cJSON_Delete(link->facts);
    kerf_peer_free(link->peer);
    g_free(link);
}

const char *
kerf_link_url(const KerfLink *link)
{
    return kerf_peer_url(link->peer);
}

const cJSON *
kerf_link_facts(const KerfLink *link)
{
    return link->facts;
}

/* Borrows the body. */
static cJSON *
send_leased(KerfLink *link, const KerfLinkRequest *request, GCancellable *cancellable,
            GError **error)
{
    for (gboolean renewed = FALSE;; renewed = TRUE) {
        g_autoptr(Lease) lease = await_lease(link, cancellable, error);
        if (lease == NULL)
            return NULL;
        kerf_json_set(request->body, "lease", kerf_json_copy(kerf_json_get(lease->facts, "lease")));
        g_autoptr(GError) fault = NULL;
        cJSON *result = kerf_peer_call(link->peer,
                                       &(KerfPeerRequest){ NULL, request->path, request->body,
                                                           request->on_news, request->data },
                                       cancellable, &fault);
        if (result != NULL)
            return result;
        if (!renewed && g_str_equal(fault->message, KERF_LEASE_LAPSED)) {
            g_atomic_int_set(&lease->ended, TRUE);
            continue;
        }
        if (request->cut != NULL)
            *request->cut |= kerf_peer_is_cut(fault);
        kerf_fail(error, fault->domain == KERF_ERROR ? fault->code : KERF_ERROR_FAILED, "%s",
                  fault->message);
        return NULL;
    }
}

cJSON *
kerf_link_call(KerfLink *link, KerfLinkRequest request, GCancellable *cancellable, GError **error)
{
    cJSON *result = send_leased(link, &request, cancellable, error);
    cJSON_Delete(request.body);
    return result;
}

cJSON *
kerf_link_write(KerfLink *link, const char *path, cJSON *given, GError **error)
{
    g_autoptr(cJSON) body = given;
    g_autofree char *id = g_uuid_string_random();
    kerf_json_set(body, "id", kerf_json_string(id));
    gboolean cut = FALSE;
    KerfLinkRequest request = { path, body, .cut = &cut };
    g_autoptr(GError) fault = NULL;
    cJSON *result = send_leased(link, &request, NULL, &fault);
    /* Other codes are the server's own verdict on it. */
    for (gint64 until = g_get_monotonic_time() + KEEPS_ASKING;
         result == NULL && cut && fault->code == KERF_ERROR_FAILED;) {
        if (g_get_monotonic_time() > until) {
            kerf_fail(error, KERF_ERROR_FAILED,
                      "%s Either all of it was written or none: look before writing it again.",
                      fault->message);
            return NULL;
        }
        g_usleep(PAUSE);
        g_clear_error(&fault);
        result = send_leased(link, &request, NULL, &fault);
    }
    if (result == NULL)
        g_propagate_error(error, g_steal_pointer(&fault));
    return result;
}
