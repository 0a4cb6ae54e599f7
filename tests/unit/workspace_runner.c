/* What the runner offers that no command line reaches. */
#include "workspace/runner.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *root;
    KerfRunner *runner;
} Fixture;

static void
set_up(Fixture *fixture, gconstpointer level)
{
    g_autoptr(cJSON) settings = kerf_json_object("sandbox", kerf_json_string(level), NULL);
    g_autofree char *root = g_build_filename(g_get_home_dir(), "project", NULL);
    g_assert_no_errno(g_mkdir_with_parents(root, 0700));
    fixture->root = realpath(root, NULL);
    fixture->runner =
        kerf_runner_new(fixture->root, kerf_allowance_new(fixture->root, NULL, settings, NULL));
    g_assert_cmpstr(kerf_runner_sandbox(fixture->runner)->reason, ==, NULL);
}

static void
tear_down(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    kerf_runner_free(fixture->runner);
    g_free(fixture->root);
}

static KerfExit
run(Fixture *fixture, const char *script, KerfCommand command)
{
    const char *argv[] = { "bash", "-c", script, NULL };
    command.argv = argv;
    command.timeout_ms = 60 * 1000;
    KerfExit exit;
    g_autoptr(GError) error = NULL;
    kerf_runner_run(fixture->runner, &command, &exit, NULL, &error);
    g_assert_no_error(error);
    return exit;
}

static void
test_read_only(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    KerfCommand read_only = { .read_only = TRUE };
    g_assert_cmpint(run(fixture, "mkdir -p .git && echo a > file", (KerfCommand){ 0 }).code, ==, 0);
    g_assert_cmpint(run(fixture, "cp file $TMPDIR/copy", read_only).code, ==, 0);
    g_assert_cmpint(run(fixture, ": >file || : >new || : >.git/a", read_only).code, ==, 1);
}

static gboolean
stop_when_quiet(int channel G_GNUC_UNUSED, const char *bytes, gsize length, gpointer seen)
{
    g_string_append_len(seen, bytes, length);
    return length > 0;
}

static void
test_quiet(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    g_autoptr(GString) seen = g_string_new(NULL);
    KerfExit exit = run(fixture, "trap 'echo late' TERM; echo early; sleep 600 & wait",
                        (KerfCommand){ .on_output = stop_when_quiet, .data = seen });
    g_assert_cmpint(exit.end, ==, KERF_END_STOPPED);
    g_assert_cmpstr(seen->str, ==, "early\n");
}

static gpointer
serve(gpointer fixture)
{
    const char *server = "python3 -c 'import socket; "
                         "socket.create_server((\"127.0.0.1\", 8080)).accept()[0].send(b\"hi\")'";
    KerfCommand command = { .env = (const char *[]){ "PATH=/usr/bin:/bin", NULL } };
    return GINT_TO_POINTER(run(fixture, server, command).code);
}

static void
test_shared_loopback(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    GThread *server = g_thread_new("server", serve, fixture);
    const char *client = "until grep -q hi < /dev/tcp/127.0.0.1/8080; do sleep 0.05; done";
    g_assert_cmpint(run(fixture, client, (KerfCommand){ 0 }).code, ==, 0);
    g_assert_null(g_thread_join(server));
}

static void
test_hides(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    static const struct {
        const char *path;
        gboolean hidden;
    } examples[] = { { "../.ssh", TRUE },   { "../.ssh/a/b", TRUE }, { "../.sshx", FALSE },
                     { "../.netrc", TRUE }, { "..", FALSE },         { ".ssh", FALSE } };
    for (gsize i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path = g_canonicalize_filename(examples[i].path, fixture->root);
        g_assert_cmpint(kerf_runner_hides(fixture->runner, path), ==, examples[i].hidden);
    }
}

int
main(int argc, char **argv)
{
    g_autofree char *home = g_dir_make_tmp("runner-XXXXXX", NULL);
    g_setenv("HOME", home, TRUE);
    g_autofree char *kerf_home = g_build_filename(home, "kerf", NULL);
    g_setenv("KERF_HOME", kerf_home, TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add("/runner/read-only", Fixture, "full", set_up, test_read_only, tear_down);
    g_test_add("/runner/read-only-basic", Fixture, "basic", set_up, test_read_only, tear_down);
    g_test_add("/runner/quiet-then-stopped", Fixture, "full", set_up, test_quiet, tear_down);
    g_test_add("/runner/shared-loopback", Fixture, "full", set_up, test_shared_loopback, tear_down);
    g_test_add("/runner/hides", Fixture, "full", set_up, test_hides, tear_down);
    int status = g_test_run();
    g_spawn_sync(NULL, (char *[]){ "/bin/rm", "-rf", home, NULL }, NULL, G_SPAWN_DEFAULT, NULL,
                 NULL, NULL, NULL, NULL, NULL);
    return status;
}
