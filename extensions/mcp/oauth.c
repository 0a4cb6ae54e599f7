#include "oauth.h"

#include "base/error.h"
#include "oauth_challenge.h"
#include "oauth_config.h"
#include "oauth_steps.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { FORMAT = 1, MOST_SIGN_INS = 2, MOST_ROUNDS = 5 };

struct McpOauth {
    char *name, *url;
    char *secret; /* the grant's name in the key store */
    cJSON *config;

    /* Held by the one thread that may change the grant. A descriptor, so that waiting can be
     * aborted: a sign-in takes minutes. */
    int turn;
    char *obstacle; /* why the key store cannot be read, or NULL */
    gboolean warned;

    GMutex lock; /* to change the rest, or to read it without the turn */
    gboolean loaded;
    cJSON *grant; /* may be NULL */
};

McpOauth *
mcp_oauth_new(const char *name, const char *url, const cJSON *config)
{
    McpOauth *oauth = g_new0(McpOauth, 1);
    oauth->name = g_strdup(name);
    oauth->url = g_strdup(url);
    oauth->config = mcp_oauth_config_read(config);
    g_autofree char *identity =
        g_strjoin("\n", name, url, kerf_json_get_string(oauth->config, "clientId", ""), NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *plain = g_strcanon(g_ascii_strdown(name, -1), G_CSET_a_2_z G_CSET_DIGITS, '-');
    oauth->secret = g_strdup_printf("%.40s-%.12s", plain, digest);
    oauth->turn = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
    g_mutex_init(&oauth->lock);
    return oauth;
}

void
mcp_oauth_free(McpOauth *oauth)
{
    g_mutex_clear(&oauth->lock);
    close(oauth->turn);
    cJSON_Delete(oauth->grant);
    cJSON_Delete(oauth->config);
    g_free(oauth->obstacle);
    g_free(oauth->secret);
    g_free(oauth->url);
    g_free(oauth->name);
    g_free(oauth);
}

static gboolean
take_turn(McpOauth *oauth, KerfCall *call, GError **error)
{
    for (eventfd_t count; eventfd_read(oauth->turn, &count) != 0;) {
        if (errno != EAGAIN)
            return kerf_fail_errno(error, "Cannot wait for the sign-in");
        struct pollfd fds[] = { { oauth->turn, POLLIN, 0 },
                                { kerf_call_cancel_fd(call), POLLIN, 0 } };
        poll(fds, G_N_ELEMENTS(fds), -1);
        if (kerf_call_cancelled(call))
            return kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
    }
    return TRUE;
}

static void
end_turn(McpOauth *oauth)
{
    eventfd_write(oauth->turn, 1);
}

/* Takes `grant`. */
static void
adopt(McpOauth *oauth, cJSON *grant)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&oauth->lock);
    cJSON_Delete(oauth->grant);
    oauth->grant = grant;
    oauth->loaded = TRUE;
}

static cJSON *
use_store(const McpOauth *oauth, KerfCall *call, const char *service, const char *value,
          GError **error)
{
    return kerf_call_request(call, service,
                             kerf_json_object("name", kerf_json_string(oauth->secret), "url",
                                              kerf_json_string(oauth->url), "value",
                                              kerf_json_string(value), NULL),
                             error);
}

/* Another kerf may have renewed the grant since, and a refresh token often works only once. */
static void
load(McpOauth *oauth, KerfCall *call)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) stored = use_store(oauth, call, "secret.get", NULL, &fault);
    g_free(oauth->obstacle);
    oauth->obstacle = fault != NULL ? g_strconcat(" ", fault->message, NULL) : NULL;
    g_autoptr(cJSON) grant = kerf_json_parse(kerf_json_get_string(stored, "value", ""), -1, NULL);
    if (stored == NULL)
        adopt(oauth, kerf_json_copy(oauth->grant));
    else
        adopt(oauth,
              kerf_json_get_int(grant, "format", 0) == FORMAT ? g_steal_pointer(&grant) : NULL);
}

/* Takes `grant`. */
static gboolean
save(McpOauth *oauth, KerfCall *call, cJSON *grant, GError **error)
{
    kerf_json_set(grant, "format", kerf_json_int(FORMAT));
    g_autofree char *printed = kerf_json_print(grant);
    adopt(oauth, grant);
    g_autoptr(cJSON) stored = use_store(oauth, call, "secret.set", printed, error);
    const char *why = kerf_json_get_string(stored, "why", NULL);
    if (why != NULL && !oauth->warned && !mcp_oauth_is_automatic(oauth->config))
        kerf_call_warn(call, "The sign-in to %s lasts only until kerf ends. %s", oauth->name, why);
    oauth->warned = why != NULL;
    return stored != NULL;
}

static const char *
held(const McpOauth *oauth, const char *key)
{
    return kerf_json_get_string(oauth->grant, key, "");
}

/* KERF_ERROR_DENIED if only a new sign-in will do. */
static gboolean
refresh(McpOauth *oauth, KerfCall *call, GError **error)
{
    g_autoptr(cJSON) grant = kerf_json_copy(oauth->grant);
    McpSignIn sign_in = { call, oauth->name, oauth->url, oauth->config, grant };
    cJSON *fields =
        kerf_json_object("grant_type", kerf_json_string("refresh_token"), "refresh_token",
                         kerf_json_string(held(oauth, "refresh_token")), NULL);
    return mcp_oauth_redeem(&sign_in, fields, error) &&
           save(oauth, call, g_steal_pointer(&grant), error);
}

static gboolean
is_stale(const McpOauth *oauth)
{
    return *held(oauth, "refresh_token") != '\0' &&
           kerf_json_get_int(oauth->grant, "expires", G_MAXINT64) <=
               g_get_real_time() / G_USEC_PER_SEC;
}

static gboolean
is_ready(McpOauth *oauth)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&oauth->lock);
    return oauth->loaded && !is_stale(oauth);
}

/* If a token cannot be renewed here, the server's refusal of it brings the reason out. */
char *
mcp_oauth_token(McpOauth *oauth, KerfCall *call)
{
    if (!is_ready(oauth) && take_turn(oauth, call, NULL)) {
        if (!is_ready(oauth))
            load(oauth, call);
        if (is_stale(oauth) && !refresh(oauth, call, NULL)) {
            cJSON *grant = kerf_json_copy(oauth->grant);
            kerf_json_set(grant, "expires", NULL);
            adopt(oauth, grant);
        }
        end_turn(oauth);
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&oauth->lock);
    return g_strdup(held(oauth, "access_token"));
}

static gboolean
sign_in(McpOauth *oauth, KerfCall *call, const cJSON *challenge, gboolean widens,
        McpOauthTries *tries, GError **error)
{
    gboolean may = tries->may_sign_in || mcp_oauth_is_automatic(oauth->config);
    if (!may && widens)
        return kerf_fail(error, KERF_ERROR_DENIED,
                         "%s needs the further scope \"%.200s\". Add that to its \"scopes\", or "
                         "use it on kerf's screen. Then run /mcp login %s.",
                         oauth->name, kerf_json_get_string(challenge, "scope", ""), oauth->name);
    if (!may)
        return kerf_fail(error, KERF_ERROR_DENIED, "%s needs a sign-in: run /mcp login %s.%s",
                         oauth->name, oauth->name, oauth->obstacle != NULL ? oauth->obstacle : "");
    tries->sign_ins++;
    g_autoptr(cJSON) grant = cJSON_CreateObject();
    g_autoptr(GError) fault = NULL;
    McpSignIn steps = { call, oauth->name, oauth->url, oauth->config, grant };
    if (mcp_oauth_sign_in(&steps, challenge, oauth->grant, widens, &fault) &&
        save(oauth, call, g_steal_pointer(&grant), &fault))
        return TRUE;
    return kerf_fail(error,
                     fault->code == KERF_ERROR_CANCELLED ? KERF_ERROR_CANCELLED : KERF_ERROR_DENIED,
                     "The sign-in to %s failed. %s", oauth->name, fault->message);
}

/* A scope that was asked for and withheld is asked for again only by a later request. */
static gboolean
widen(McpOauth *oauth, KerfCall *call, const cJSON *challenge, McpOauthTries *tries, GError **error)
{
    const char *asked = held(oauth, "scope"),
               *needed = kerf_json_get_string(challenge, "scope", "");
    const char *had =
        tries->sign_ins > 0 ? asked : kerf_json_get_string(oauth->grant, "granted", asked);
    if (tries->sign_ins < MOST_SIGN_INS && !mcp_scopes_cover(had, needed))
        return sign_in(oauth, call, challenge, TRUE, tries, error);
    return kerf_fail(error, KERF_ERROR_DENIED,
                     "Your sign-in to %s lacks the right to that (scope \"%.200s\").", oauth->name,
                     needed);
}

static gboolean
renew(McpOauth *oauth, KerfCall *call, const cJSON *challenge, McpOauthTries *tries, GError **error)
{
    if (tries->sign_ins > 0)
        return kerf_fail(error, KERF_ERROR_DENIED,
                         "%s refuses the token that its issuer just gave.", oauth->name);
    if (!tries->refreshed && *held(oauth, "refresh_token") != '\0') {
        tries->refreshed = TRUE;
        g_autoptr(GError) fault = NULL;
        if (refresh(oauth, call, &fault))
            return TRUE;
        if (fault->code != KERF_ERROR_DENIED)
            return kerf_fail(error, fault->code, "The sign-in to %s cannot be renewed. %s",
                             oauth->name, fault->message);
    }
    return sign_in(oauth, call, challenge, FALSE, tries, error);
}

gboolean
mcp_oauth_recover(McpOauth *oauth, KerfCall *call, const char *token, int status,
                  const char *header, McpOauthTries *tries, GError **error)
{
    g_autoptr(cJSON) challenge = mcp_challenge_parse(header);
    gboolean lacks =
        g_str_equal(kerf_json_get_string(challenge, "error", ""), "insufficient_scope");
    if ((status != 401 && !lacks) || ++tries->rounds > MOST_ROUNDS)
        return kerf_fail(error, KERF_ERROR_DENIED, "%s refused (status %d).", oauth->name, status);
    if (!take_turn(oauth, call, error))
        return FALSE;
    load(oauth, call);
    const char *newest = held(oauth, "access_token");
    gboolean recovered =
        (*newest != '\0' && !g_str_equal(newest, token)) ||
        (lacks && *newest != '\0' ? widen : renew)(oauth, call, challenge, tries, error);
    end_turn(oauth);
    return recovered;
}

gboolean
mcp_oauth_offer(McpOauth *oauth, KerfCall *call, GError **error)
{
    if (!take_turn(oauth, call, error))
        return FALSE;
    gboolean enough =
        oauth->grant != NULL &&
        mcp_scopes_cover(held(oauth, "scope"), kerf_json_get_string(oauth->config, "scopes", ""));
    gboolean signed_in = !enough && sign_in(oauth, call, NULL, FALSE,
                                            &(McpOauthTries){ .may_sign_in = TRUE }, error);
    end_turn(oauth);
    return signed_in;
}

gboolean
mcp_oauth_sign_out(McpOauth *oauth, KerfCall *call, GError **error)
{
    if (!take_turn(oauth, call, error))
        return FALSE;
    adopt(oauth, NULL);
    g_autoptr(cJSON) result = use_store(oauth, call, "secret.set", NULL, error);
    end_turn(oauth);
    return result != NULL &&
           (kerf_json_get_bool(result, "removed", FALSE) ||
            kerf_fail(error, KERF_ERROR_NOT_FOUND, "You are not signed in to %s.", oauth->name));
}
