#include "denial.h"

#include <string.h>

typedef struct {
    const char *const *signs; /* in lower case */
    const char *explanation;
} Denial;

static const Denial denials[] = {
    { (const char *const[]){ "network is unreachable", "could not resolve", "couldn't resolve",
                             "failure in name resolution", "temporary failure resolving",
                             "name or service not known", "unable to resolve host", "eai_again",
                             "enetunreach", "unknownhostexception", "dial tcp: lookup", NULL },
      "The sandbox has no network, apart from its own localhost. Retrying will not help: work "
      "with what is installed, or ask the user to run this." },
    { (const char *const[]){ "read-only file system", "erofs", NULL },
      "In the sandbox only the workspace, /tmp and $XDG_CACHE_HOME can be written, and never "
      ".agents or git's hooks. Write there instead, or ask the user to run this." },
    { (const char *const[]){ "could not write config file", NULL },
      "The sandbox keeps git's configuration read-only. Use `git -c name=value` for one command, "
      "or ask the user to change it." },
    { (const char *const[]){ "\"no new privileges\" flag", "must be owned by uid 0",
                             "is owned by uid 65534", "docker.sock", NULL },
      "The sandbox allows no sudo, and cannot reach the host's services. Ask the user to run "
      "this." },
};

void
explain_denials(const char *output, GString *notes)
{
    g_autofree char *lower = g_ascii_strdown(output, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(denials); i++) {
        const char *const *sign = denials[i].signs;
        while (*sign != NULL && strstr(lower, *sign) == NULL)
            sign++;
        if (*sign != NULL)
            g_string_append_printf(notes, "[%s]\n", denials[i].explanation);
    }
}
