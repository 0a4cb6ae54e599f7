#include "session/trust.h"

#include "base/json_file.h"
#include "base/paths.h"

#include <stdlib.h>

#define IGNORED "This folder's own settings and extensions are ignored"

enum { FORMAT = 1 };

typedef struct {
    const char *root;
    KerfWorkspace *remote;
    const char *name; /* that the answer is kept under */
} Place;

static char *
record_path(const char *root)
{
    g_autofree char *key = kerf_path_workspace_key(root);
    g_autofree char *name = g_strconcat("trust/", key, ".json", NULL);
    return kerf_path_state(name);
}

static gboolean
write_record(cJSON *object, gpointer record, G_GNUC_UNUSED GError **error)
{
    KERF_JSON_FOREACH(member, record)
        kerf_json_set(object, member->string, kerf_json_copy(member));
    return TRUE;
}

static void
remember(const char *root, const KerfOffer *offer, gboolean trusted, GPtrArray *notices)
{
    g_autofree char *path = record_path(root);
    g_autoptr(cJSON) record = kerf_json_object(
        "format", kerf_json_int(FORMAT), "workspace", kerf_json_string(root), "digest",
        kerf_json_string(offer->digest), "trusted", kerf_json_bool(trusted), NULL);
    g_autoptr(GError) error = NULL;
    if (!kerf_json_file_edit(path, write_record, record, &error))
        g_ptr_array_add(notices, g_strconcat("Your answer was not saved. ", error->message, NULL));
}

static gboolean
is_trusted(const Place *place, const KerfOffer *offer, const char *wish, KerfTrustFunc ask,
           gpointer data, GPtrArray *notices)
{
    g_autofree char *path = record_path(place->name);
    g_autoptr(cJSON) record = kerf_json_file_read(path, NULL);
    gboolean trusted = kerf_json_get_bool(record, "trusted", FALSE);
    gboolean current = g_str_equal(kerf_json_get_string(record, "digest", ""), offer->digest) &&
                       g_str_equal(kerf_json_get_string(record, "workspace", ""), place->name);
    gboolean on_screen = g_str_equal(wish, "ask") || g_str_equal(wish, "again");
    gboolean changed = trusted && !current;
    trusted = trusted && current;
    if (g_str_equal(wish, "again") || (on_screen && !current)) {
        const char *why =
            changed ? "What this folder sets up for kerf has changed since you trusted it."
                    : "This folder sets things up for kerf. They can run code, loosen "
                      "the sandbox and send your files elsewhere.";
        g_autoptr(cJSON) answer = ask(
            kerf_json_object("kind", kerf_json_string("trust"), "question",
                             kerf_json_string("Trust this folder?"), "why", kerf_json_string(why),
                             "items", kerf_json_copy(offer->lines), NULL),
            data);
        trusted = kerf_json_get_bool(answer, "allow", FALSE);
        if (answer != NULL)
            remember(place->name, offer, trusted, notices);
        /* Its code is read again when it is loaded, and the question may have been open for long.
         */
        g_autoptr(KerfOffer) now =
            trusted ? kerf_offer_read(place->root, place->remote, NULL) : NULL;
        changed = trusted && (now == NULL || !g_str_equal(now->digest, offer->digest));
        trusted = trusted && !changed;
    }
    if (!trusted)
        g_ptr_array_add(
            notices, g_strconcat(IGNORED, changed ? ", as they have changed." : ".",
                                 on_screen ? " /trust asks again." : " --trust uses them.", NULL));
    return trusted;
}

gboolean
kerf_trust_decide(const char *folder, KerfWorkspace *remote, const char *wish, KerfTrustFunc ask,
                  gpointer data, KerfOffer **trusted, GPtrArray *notices, GError **error)
{
    g_autofree char *root = remote != NULL ? g_strdup(remote->root) : realpath(folder, NULL);
    g_autofree char *name = remote != NULL ? kerf_workspace_name(remote) : g_strdup(root);
    g_autoptr(GError) fault = NULL;
    g_autoptr(KerfOffer) offer = root != NULL ? kerf_offer_read(root, remote, &fault) : NULL;
    gboolean given = g_str_equal(wish, "yes");
    if (fault != NULL && given) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }
    if (offer != NULL && offer->has_code)
        g_ptr_array_add(notices,
                        g_strdup("This workspace's own extensions are not loaded, since it is on "
                                 "another machine. --remote-session runs them there."));
    if (fault != NULL)
        g_ptr_array_add(notices, g_strconcat(IGNORED ". ", fault->message, NULL));
    else if (offer != NULL && offer->lines->child != NULL)
        *trusted =
            given || is_trusted(&(Place){ root, remote, name }, offer, wish, ask, data, notices)
                ? g_steal_pointer(&offer)
                : NULL;
    else if (g_str_equal(wish, "again"))
        g_ptr_array_add(notices, g_strdup("This folder has no settings or extensions of its own."));
    return TRUE;
}
