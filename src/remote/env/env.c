#include "env/env.h"

#include "base/error.h"
#include "base/paths.h"
#include "env/codec.h"
#include "env/fetching.h"
#include "env/running.h"
#include "workspace/local.h"

#define FS "/api/fs/"
#define COMMAND "/api/command/"

enum { WHOLE_PART = 64 * 1024 };

typedef struct {
    KerfWorkspace base;
    KerfLink *link;
    KerfSandboxState sandbox;
    GPtrArray *folders, *hidden;
} Remote;

/* A trail or a forecast is just its handle, which is a cJSON. */
typedef struct {
    KerfStage base;
    cJSON *handle; /* NULL if the server kept nothing */
} Stage;

static KerfLink *
link_of(KerfWorkspace *workspace)
{
    return ((Remote *)workspace)->link;
}

/* Takes `body`. */
static cJSON *
ask(KerfWorkspace *workspace, const char *route, cJSON *body, GError **error)
{
    return kerf_link_call(link_of(workspace), (KerfLinkRequest){ route, .body = body }, NULL,
                          error);
}

static cJSON *
about(const char *path)
{
    return kerf_json_object("path", kerf_codec_name(path), NULL);
}

static KerfFileInfo *
remote_stat(KerfWorkspace *workspace, const char *path, gboolean follow, GError **error)
{
    cJSON *body = about(path);
    kerf_json_set(body, "follow", kerf_json_bool(follow));
    g_autoptr(cJSON) result = ask(workspace, FS "stat", body, error);
    return result != NULL ? kerf_codec_read_info(result) : NULL;
}

static GPtrArray *
remote_list(KerfWorkspace *workspace, const char *path, GError **error)
{
    g_autoptr(cJSON) result = ask(workspace, FS "list", about(path), error);
    if (result == NULL)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_file_info_free);
    KERF_JSON_FOREACH(entry, result)
        g_ptr_array_add(entries, kerf_codec_read_info(entry));
    return entries;
}

static gboolean
remote_scan(KerfWorkspace *workspace, const char *path, KerfEntryFunc visit, gpointer data,
            GError **error)
{
    g_autoptr(cJSON) result = ask(workspace, FS "scan", about(path), error);
    KERF_JSON_FOREACH(kind, cJSON_IsObject(result) ? result : NULL) {
        g_autoptr(GPtrArray) names = kerf_codec_get_names(result, kind->string);
        for (guint i = 0; i < names->len; i++)
            visit(names->pdata[i], kerf_kind_from_name(kind->string), data);
    }
    return result != NULL;
}

static gboolean
remote_scan_all(KerfWorkspace *workspace, const char *const *paths, KerfFoundFunc visit,
                gpointer data, GError **error)
{
    while (*paths != NULL) {
        g_autoptr(cJSON) result =
            ask(workspace, FS "scan_all", kerf_json_object("paths", kerf_codec_strv(paths), NULL),
                error);
        if (kerf_json_first(result) == NULL)
            return result != NULL;
        for (const cJSON *kinds = result->child; kinds != NULL && *paths != NULL;
             kinds = kinds->next, paths++) {
            KERF_JSON_FOREACH(kind, cJSON_IsObject(kinds) ? kinds : NULL) {
                g_autoptr(GPtrArray) names = kerf_codec_get_names(kinds, kind->string);
                for (guint i = 0; i < names->len; i++) {
                    if (!visit(*paths, names->pdata[i], kerf_kind_from_name(kind->string), data))
                        return TRUE;
                }
            }
        }
    }
    return TRUE;
}

static cJSON *
remote_gather(KerfWorkspace *workspace, const char *const *paths, gint64 most_bytes,
              GCancellable *cancellable, GError **error)
{
    KerfLinkRequest request = { FS "gather", .body = kerf_json_object(
                                                 "paths", kerf_codec_strv(paths), "most_bytes",
                                                 kerf_json_int(most_bytes), NULL) };
    g_autoptr(cJSON) files = kerf_link_call(link_of(workspace), request, cancellable, error);
    guint count = 0, wanted = g_strv_length((char **)paths);
    KERF_JSON_FOREACH(file, cJSON_IsArray(files) ? files : NULL)
        count += cJSON_IsObject(file) ? 1 : wanted + 1;
    if (files == NULL || (count <= wanted && count >= MIN(wanted, 1)))
        return g_steal_pointer(&files);
    kerf_fail(error, KERF_ERROR_FAILED, "%s did not answer for the files that were named.",
              workspace->server);
    return NULL;
}

/* Takes `body`. */
static char *
ask_for_path(KerfWorkspace *workspace, const char *route, cJSON *body, GError **error)
{
    g_autoptr(cJSON) result = ask(workspace, route, body, error);
    char *path = kerf_codec_get_name(result, "path");
    if (result != NULL && path == NULL)
        kerf_fail(error, KERF_ERROR_FAILED, "%s answered with no path.", workspace->server);
    return path;
}

static char *
remote_find_program(KerfWorkspace *workspace, const char *name, gboolean resolved, GError **error)
{
    return ask_for_path(
        workspace, FS "find_program",
        kerf_json_object("name", kerf_codec_name(name), "resolved", kerf_json_bool(resolved), NULL),
        error);
}

static char *
remote_find_commit_top(KerfWorkspace *workspace, GError **error)
{
    return ask_for_path(workspace, FS "find_commit_top", cJSON_CreateObject(), error);
}

static KerfChangeset *
remote_compare(KerfWorkspace *workspace, const char *parent, const char *tree, GError **error)
{
    g_autoptr(cJSON) result = ask(
        workspace, FS "compare",
        kerf_json_object("parent", kerf_json_string(parent), "tree", kerf_json_string(tree), NULL),
        error);
    return result != NULL ? kerf_codec_read_changeset(result, error) : NULL;
}

typedef struct {
    KerfBytesFunc sink;
    gpointer data;
    gboolean stopped;
} Reading;

static gboolean
on_part(cJSON *news, gpointer data)
{
    Reading *reading = data;
    g_autoptr(GBytes) bytes = kerf_codec_read_bytes(news);
    gsize length = bytes != NULL ? g_bytes_get_size(bytes) : 0;
    if (length > 0 && !reading->stopped)
        reading->stopped = !reading->sink(1, g_bytes_get_data(bytes, NULL), length, reading->data);
    /* A short part is the last, and hanging up then would only cost the connection. */
    return !reading->stopped || length < WHOLE_PART;
}

static gboolean
remote_read(KerfWorkspace *workspace, const char *path, gint64 offset, KerfBytesFunc sink,
            gpointer data, GCancellable *cancellable, GError **error)
{
    Reading reading = { sink, data, FALSE };
    KerfLinkRequest request = { FS "read", about(path), on_part, .data = &reading };
    kerf_json_set(request.body, "offset", kerf_json_int(offset));
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) result = kerf_link_call(link_of(workspace), request, cancellable, &fault);
    if (result != NULL || reading.stopped)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

static gboolean
remote_snapshot(KerfWorkspace *workspace, const char *path, KerfImage *image, GError **error)
{
    g_autoptr(cJSON) result = ask(workspace, FS "snapshot", about(path), error);
    return result != NULL && kerf_codec_read_image(result, image, error);
}

static gboolean
remote_committed(KerfWorkspace *workspace, const char *path, KerfImage *image, GError **error)
{
    g_autoptr(cJSON) result = ask(workspace, FS "committed", about(path), error);
    return result != NULL && kerf_codec_read_image(result, image, error);
}

static gboolean
remote_versioned(KerfWorkspace *workspace, const char *path)
{
    g_autoptr(cJSON) result = ask(workspace, FS "versioned", about(path), NULL);
    return cJSON_IsTrue(result);
}

static gboolean
send_changes(KerfWorkspace *workspace, const char *route, const KerfChangeset *changeset,
             const cJSON *label, GError **error)
{
    cJSON *body = kerf_json_object("changes", kerf_codec_changeset(changeset), "label",
                                   kerf_json_copy(label), NULL);
    g_autoptr(cJSON) result = kerf_link_write(link_of(workspace), route, body, error);
    return result != NULL;
}

static gboolean
remote_apply(KerfWorkspace *workspace, const KerfChangeset *changeset, const cJSON *label,
             GError **error)
{
    return send_changes(workspace, FS "apply", changeset, label, error);
}

static gboolean
remote_keep(KerfWorkspace *workspace, const KerfChangeset *changeset, const cJSON *label,
            GError **error)
{
    return send_changes(workspace, FS "keep", changeset, label, error);
}

static KerfForecast *
remote_forecast(KerfWorkspace *workspace, const cJSON *label)
{
    return (KerfForecast *)ask(workspace, FS "forecast",
                               kerf_json_object("label", kerf_json_copy(label), NULL), NULL);
}

static void
remote_withdraw(KerfWorkspace *workspace, KerfForecast *forecast)
{
    cJSON_Delete(ask(workspace, FS "withdraw", kerf_json_object("handle", forecast, NULL), NULL));
}

static cJSON *
remote_labels(KerfWorkspace *workspace, const char *session, const char *since, GError **error)
{
    return ask(workspace, FS "labels",
               kerf_json_object("session", kerf_json_string(session), "since",
                                kerf_json_string(since), NULL),
               error);
}

static KerfChangeset *
remote_sum(KerfWorkspace *workspace, const cJSON *labels, GError **error)
{
    g_autoptr(cJSON) result =
        ask(workspace, FS "sum", kerf_json_object("labels", kerf_json_copy(labels), NULL), error);
    return result != NULL ? kerf_codec_read_changeset(result, error) : NULL;
}

static KerfReversal *
remote_reverse(KerfWorkspace *workspace, const KerfChangeset *sum, gboolean bold, GError **error)
{
    g_autoptr(cJSON) result = ask(
        workspace, FS "reverse",
        kerf_json_object("changes", kerf_codec_changeset(sum), "bold", kerf_json_bool(bold), NULL),
        error);
    KerfChangeset *changeset =
        result != NULL ? kerf_codec_read_changeset(kerf_json_get(result, "changes"), error) : NULL;
    if (changeset == NULL)
        return NULL;
    KerfReversal reversal = { changeset, kerf_codec_get_names(result, "disturbed"),
                              kerf_codec_get_names(result, "lost"),
                              kerf_json_get_bool(result, "spares_git", FALSE) };
    return g_memdup2(&reversal, sizeof reversal);
}

static KerfTrail *
remote_begin_trail(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    KerfLinkRequest request = { FS "begin_trail", .body = cJSON_CreateObject() };
    return (KerfTrail *)kerf_link_call(link_of(workspace), request, cancellable, error);
}

/* The two clocks may differ, so the time goes as an age. */
static KerfChangeset *
remote_end_trail(KerfWorkspace *workspace, KerfTrail *trail, gint64 ended, cJSON *label)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = ask(
        workspace, FS "end_trail",
        kerf_json_object("handle", trail, "age_us", kerf_json_int(g_get_real_time() - ended), NULL),
        &error);
    KerfChangeset *changeset =
        result != NULL ? kerf_codec_read_changeset(kerf_json_get(result, "changes"), &error) : NULL;
    if (changeset == NULL) {
        kerf_json_set(label, "gap",
                      kerf_json_printf("A command ran direct, and what it did was not recorded. %s",
                                       error->message));
        return kerf_changeset_new();
    }
    const cJSON *learned = kerf_json_get(result, "label");
    KERF_JSON_FOREACH(member, cJSON_IsObject(learned) ? learned : NULL)
        kerf_json_set(label, member->string, kerf_json_copy(member));
    return changeset;
}

static char *
save(KerfWorkspace *workspace, const char *route, cJSON *body, GError **error)
{
    g_autoptr(cJSON) result = kerf_link_write(link_of(workspace), route, body, error);
    return result != NULL ? g_strdup(kerf_json_get_string(result, "path", "")) : NULL;
}

static char *
remote_save_output(KerfWorkspace *workspace, const char *text, GError **error)
{
    return save(workspace, FS "save_output", kerf_json_object("text", kerf_codec_name(text), NULL),
                error);
}

static char *
remote_save_own(KerfWorkspace *workspace, const char *folder, const char *name, const char *text,
                KerfSaving how, GError **error)
{
    return save(workspace, FS "save_own",
                kerf_json_object("folder", kerf_codec_name(folder), "name", kerf_codec_name(name),
                                 "text", kerf_codec_name(text), "replace",
                                 kerf_json_bool(how & KERF_SAVE_REPLACE), "shared",
                                 kerf_json_bool(how & KERF_SAVE_SHARED), NULL),
                error);
}

static gboolean
remote_move_own(KerfWorkspace *workspace, const char *from, const char *to, GError **error)
{
    g_autoptr(cJSON) result = kerf_link_write(
        link_of(workspace), FS "move_own",
        kerf_json_object("from", kerf_codec_name(from), "to", kerf_codec_name(to), NULL), error);
    return result != NULL;
}

static gboolean
remote_run(KerfWorkspace *workspace, const KerfCommand *command, KerfExit *exit,
           GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_running_await(link_of(workspace), command, NULL, NULL, cancellable, error);
    if (result != NULL)
        *exit = kerf_codec_read_exit(kerf_json_get(result, "exit"));
    return result != NULL;
}

/* It is asked of every path in a search, so it does not go to the server. */
static gboolean
remote_hides(KerfWorkspace *workspace, const char *path)
{
    const GPtrArray *hidden = ((Remote *)workspace)->hidden;
    gboolean inside = kerf_path_is_within(path, workspace->root);
    for (guint i = 0; i < hidden->len; i++) {
        if (kerf_path_is_within(path, hidden->pdata[i]) &&
            (!inside || kerf_path_is_within(hidden->pdata[i], workspace->root)))
            return TRUE;
    }
    return FALSE;
}

static cJSON *
remote_fetch(KerfWorkspace *workspace, const KerfFetch *fetch, GCancellable *cancellable,
             GError **error)
{
    return kerf_fetching_await(link_of(workspace), fetch, cancellable, error);
}

static cJSON *
remote_forward(KerfWorkspace *workspace, KerfForwarding change, GError **error)
{
    return ask(workspace, COMMAND "forward",
               kerf_json_object("port", kerf_json_int(change.port), "host_port",
                                kerf_json_int(change.host_port), "stop",
                                kerf_json_bool(change.stop), NULL),
               error);
}

static KerfStage *
remote_stage(KerfWorkspace *workspace, const KerfCommand *command, KerfSiftFunc sift, gpointer data,
             GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_running_await(link_of(workspace), command, sift, data, cancellable, error);
    KerfChangeset *changes =
        result != NULL ? kerf_codec_read_changeset(kerf_json_get(result, "changes"), error) : NULL;
    if (changes == NULL)
        return NULL;
    Stage *stage = g_new(Stage, 1);
    stage->handle = kerf_json_steal(result, "handle");
    stage->base = (KerfStage){
        .ran = kerf_json_get_bool(result, "ran", TRUE),
        .exit = kerf_codec_read_exit(kerf_json_get(result, "exit")),
        .obstacle = kerf_codec_get_name(result, "obstacle"),
        .conflict = kerf_codec_get_name(result, "conflict"),
        .changes = changes,
        .losses = g_ptr_array_new(),
        .git = kerf_codec_get_names(result, "git"),
        .ignored = kerf_json_get_int(result, "ignored", 0),
        .left_out = kerf_codec_get_names(result, "left_out"),
    };
    g_autoptr(GPtrArray) losses = kerf_codec_get_names(result, "losses");
    for (guint i = 0; i < losses->len; i++) {
        const KerfChange *change = kerf_changeset_find(changes, losses->pdata[i]);
        if (change != NULL)
            g_ptr_array_add(stage->base.losses, change->path);
    }
    return &stage->base;
}

static void
remote_freshen(KerfWorkspace *workspace, KerfStage *stage)
{
    g_autoptr(GPtrArray) indexes = kerf_stage_indexes(stage);
    if (indexes->len == 0)
        return;
    g_autoptr(cJSON) result =
        ask(workspace, COMMAND "freshen",
            kerf_json_object("handle", kerf_json_copy(((Stage *)stage)->handle), NULL), NULL);
    g_autoptr(KerfChangeset) fresh = kerf_codec_read_changeset(result, NULL);
    for (guint i = 0; fresh != NULL && i < indexes->len; i++) {
        KerfChange *change = indexes->pdata[i];
        const KerfChange *now = kerf_changeset_find(fresh, change->path);
        if (now != NULL)
            kerf_image_copy(&change->before, &now->before);
    }
}

static void
remote_unstage(KerfWorkspace *workspace, KerfStage *stage)
{
    cJSON *handle = ((Stage *)stage)->handle;
    if (handle != NULL)
        cJSON_Delete(
            ask(workspace, COMMAND "unstage", kerf_json_object("handle", handle, NULL), NULL));
    kerf_stage_clear(stage);
    g_free(stage);
}

static cJSON *
remote_describe(KerfWorkspace *workspace)
{
    return kerf_json_pick(kerf_link_facts(link_of(workspace)), "platform", "environment", "passed",
                          "hidden", NULL);
}

static void
remote_free(KerfWorkspace *workspace)
{
    Remote *remote = (Remote *)workspace;
    if (workspace->desk != NULL)
        workspace->desk->ops->free(workspace->desk);
    kerf_link_free(remote->link);
    g_free(remote->sandbox.reason);
    g_free(remote->sandbox.advice);
    g_free(remote->sandbox.warning);
    g_ptr_array_unref(remote->folders);
    g_ptr_array_unref(remote->hidden);
    g_free(workspace->home);
    g_free(workspace->journals);
    g_free(remote);
}

static const KerfWorkspaceOps remote_ops = {
    .stat = remote_stat,
    .list = remote_list,
    .scan = remote_scan,
    .scan_all = remote_scan_all,
    .gather = remote_gather,
    .find_commit_top = remote_find_commit_top,
    .compare = remote_compare,
    .read = remote_read,
    .snapshot = remote_snapshot,
    .committed = remote_committed,
    .versioned = remote_versioned,
    .apply = remote_apply,
    .keep = remote_keep,
    .forecast = remote_forecast,
    .withdraw = remote_withdraw,
    .labels = remote_labels,
    .sum = remote_sum,
    .reverse = remote_reverse,
    .begin_trail = remote_begin_trail,
    .end_trail = remote_end_trail,
    .save_output = remote_save_output,
    .save_own = remote_save_own,
    .move_own = remote_move_own,
    .find_program = remote_find_program,
    .run = remote_run,
    .hides = remote_hides,
    .forward = remote_forward,
    .fetch = remote_fetch,
    .stage = remote_stage,
    .freshen = remote_freshen,
    .unstage = remote_unstage,
    .describe = remote_describe,
    .free = remote_free,
};

static char *
journals_for(const char *server, const char *root, GError **error)
{
    if (root == NULL || !g_path_is_absolute(root)) {
        kerf_fail(error, KERF_ERROR_FAILED, "%s does not say what its folder is.", server);
        return NULL;
    }
    g_autofree char *both = g_strconcat(server, root, NULL), *key = kerf_path_workspace_key(both);
    g_autofree char *name = g_build_filename("remote", key, NULL), *folder = kerf_path_state(name);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        return g_steal_pointer(&folder);
    kerf_fail_errno(error, "Cannot make %s", folder);
    return NULL;
}

static KerfSandboxState
read_sandbox(const cJSON *told)
{
    KerfSandboxLevel level = KERF_SANDBOX_FULL;
    while (level > KERF_SANDBOX_NONE &&
           !g_str_equal(kerf_sandbox_level_name(level), kerf_json_get_string(told, "level", "")))
        level--;
    return (KerfSandboxState){ level, kerf_sandbox_level_name(level),
                               kerf_codec_get_name(told, "reason"),
                               kerf_codec_get_name(told, "advice"),
                               kerf_codec_get_name(told, "warning") };
}

/* It runs only the user's own programs, so it sets no sandbox up. */
static KerfWorkspace *
open_desk(const char *folder, const cJSON *settings, GError **error)
{
    g_autoptr(cJSON) plain = kerf_json_copy(settings);
    g_autoptr(GPtrArray) unsaid = g_ptr_array_new_with_free_func(g_free);
    kerf_json_set(plain, "sandbox", kerf_json_string("none"));
    kerf_json_set(plain, "add_dirs", NULL);
    return kerf_workspace_new_local(folder, NULL, plain, unsaid, error);
}

KerfWorkspace *
kerf_env_open(const char *folder, const cJSON *settings, GPtrArray *notices, GError **error)
{
    const char *url = kerf_json_get_string(settings, "remote_env", NULL);
    if (url == NULL)
        return kerf_workspace_new_local(folder, NULL, settings, notices, error);
    KerfLink *link = kerf_link_dial(url, kerf_json_get_int(settings, "hops", 0), error);
    if (link == NULL)
        return NULL;
    const cJSON *facts = kerf_link_facts(link);
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){ .link = link,
                        read_sandbox(kerf_json_get(facts, "sandbox")),
                        kerf_codec_get_names(facts, "folders"),
                        kerf_codec_get_names(facts, "hidden") };
    char *root = remote->folders->pdata[0], *home = kerf_codec_get_name(facts, "home");
    remote->base = (KerfWorkspace){
        &remote_ops,
        root,
        kerf_json_get_int(facts, "umask", 022),
        &remote->sandbox,
        (const char *const *)remote->folders->pdata,
        .server = kerf_link_url(link),
        .home = home != NULL ? home : g_strdup("/"),
        .journals = journals_for(kerf_link_url(link), root, error),
    };
    if (remote->base.journals != NULL)
        remote->base.desk = open_desk(remote->base.journals, settings, error);
    if (remote->base.desk == NULL) {
        remote_free(&remote->base);
        return NULL;
    }
    g_ptr_array_extend_and_steal(notices, kerf_codec_get_names(facts, "notices"));
    return &remote->base;
}

char *
kerf_env_journals(const char *folder, const cJSON *settings, GError **error)
{
    const char *url = kerf_json_get_string(settings, "remote_env", NULL);
    if (url == NULL)
        return g_strdup(folder);
    g_autoptr(KerfPeer) peer = kerf_peer_new(url, error);
    g_autoptr(cJSON) facts =
        peer != NULL
            ? kerf_peer_call(peer, &(KerfPeerRequest){ "GET", .path = "/api/env" }, NULL, error)
            : NULL;
    g_autofree char *root = kerf_codec_get_name(facts, "root");
    return facts != NULL ? journals_for(kerf_peer_url(peer), root, error) : NULL;
}
