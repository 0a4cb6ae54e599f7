#include "denial.h"

#include <string.h>

#define SIGNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
    const char *name;
    const char *level;        /* NULL for both */
    gboolean sure;            /* else its signs have everyday causes too */
    const char *const *signs; /* in lower case */
    const char *explanation;
} Denial;

/* The first that matches names the call's row. */
static const Denial denials[] = {
    { "host service", NULL, TRUE,
      SIGNS("docker.sock", "podman.sock", "/run/postgresql/", "/run/mysqld/",
            "failed to connect to bus", "connection to your authentication agent"),
      "The sandbox cannot reach the sockets of the user's services." },
    { "no network", NULL, TRUE,
      SIGNS("network is unreachable", "could not resolve host", "couldn't resolve host",
            "failure in name resolution", "temporary failure resolving",
            "name or service not known", "unable to resolve host", "eai_again", "enetunreach",
            "unknownhostexception", "dial tcp: lookup"),
      "The sandbox has no network, except that the full one has a proxy for programs that obey "
      "$https_proxy." },
    { "git's configuration", "full", TRUE, SIGNS("could not write config file"),
      "The sandbox keeps git's configuration read-only. Use `git -c name=value` for one command." },
    { "read-only path", "full", TRUE, SIGNS("read-only file system", "erofs"),
      "In the sandbox only the workspace, /tmp and $XDG_CACHE_HOME can be written, and never "
      ".agents or git's hooks." },
    { "no sudo", NULL, TRUE,
      SIGNS("\"no new privileges\" flag", "must be owned by uid 0", "is owned by uid 65534"),
      "The sandbox allows no sudo." },
    { "system call", NULL, TRUE,
      SIGNS("bad system call", "unshare failed", "failed to move to new namespace",
            "no usable sandbox"),
      "The sandbox refuses namespaces, mounts and 32-bit programs." },
    { "no terminals", "basic", TRUE, SIGNS("out of pty devices", "create pseudo-terminal"),
      "This sandbox cannot open terminals." },
    { "file access", "basic", FALSE, SIGNS("permission denied", "eacces"),
      "In this sandbox only the workspace, $TMPDIR and $XDG_CACHE_HOME can be written, and /tmp "
      "and the user's credentials cannot be read." },
    { "own localhost", "full", FALSE, SIGNS("connection refused", "econnrefused"),
      "The sandbox's localhost is its own: a server on the user's machine is not on it." },
    { "no network", "basic", FALSE, SIGNS("couldn't connect", "could not connect"),
      "This sandbox has no network, not even localhost." },
};

static gboolean
is_suggested(const Denial *denial, const char *level, const char *lower)
{
    if (denial->level != NULL && strcmp(denial->level, level) != 0)
        return FALSE;
    for (const char *const *sign = denial->signs; *sign != NULL; sign++) {
        if (strstr(lower, *sign) != NULL)
            return TRUE;
    }
    return FALSE;
}

void
explain_denials(KerfCall *call, const char *level, const char *output, GString *notes)
{
    if (strcmp(level, "none") == 0)
        return;
    /* The output says why already, and a refusal is not to be worked around. */
    if (strstr(output, "[kerf refused a connection to ") != NULL) {
        kerf_call_set_summary(call, "blocked by the sandbox: a host was refused");
        return;
    }
    if (strstr(output, "[kerf keeps commands from ") != NULL) {
        kerf_call_set_summary(call, "blocked by the sandbox: a secret or a rule");
        return;
    }
    g_autofree char *lower = g_ascii_strdown(output, -1);
    const Denial *first = NULL;
    for (const Denial *denial = denials; denial < denials + G_N_ELEMENTS(denials); denial++) {
        if (!is_suggested(denial, level, lower))
            continue;
        first = first != NULL ? first : denial;
        g_string_append_printf(notes, "[%s]\n", denial->explanation);
    }
    if (first == NULL)
        return;
    kerf_call_set_summary(call, "%s by the sandbox: %s",
                          first->sure ? "blocked" : "perhaps blocked", first->name);
    g_string_append(notes, "[If that is the cause, retrying will not help. If the task cannot be "
                           "done inside the sandbox, run just the part that needs it again with "
                           "outside_sandbox set, which asks the user.]\n");
}
