#include "sandbox/advice.h"

#include "base/paths.h"
#include "sandbox/protocol.h"

#include <errno.h>
#include <linux/landlock.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PROFILE "/etc/apparmor.d/kerf-sandbox"

static const char *const namespace_kinds[] = { "user", "net", "pid", "mnt", "ipc" };

static gboolean
sysctl_is(const char *name, const char *value)
{
    g_autofree char *path = g_strdelimit(g_strconcat("/proc/sys/", name, NULL), ".", '/');
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strcmp(g_strstrip(text), value) == 0;
}

static void
advise_on_landlock(GString *advice)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 0 && errno == EOPNOTSUPP)
        g_string_append(advice, "Landlock is turned off. Add landlock to lsm= on the kernel's "
                                "command line, and restart.\n");
    else if (abi < 0)
        g_string_append(advice, "The kernel has no Landlock, or a container hides it. Use Linux "
                                "6.2 or later, built with CONFIG_SECURITY_LANDLOCK.\n");
    else if (abi < KERF_BASIC_LANDLOCK_ABI)
        g_string_append(advice, "The kernel's Landlock is old. Use Linux 6.2 or later.\n");
}

static void
advise_on_apparmor(GString *advice)
{
    if (!sysctl_is("kernel.apparmor_restrict_unprivileged_userns", "1"))
        return;
    g_autofree char *path = kerf_path_bundled("kerf-sandbox.apparmor");
    g_autofree char *quoted = g_shell_quote(path);
    g_string_append_printf(advice,
                           "AppArmor restricts user namespaces. Allow them for kerf's launcher:\n"
                           "  sudo install -m 644 %s " PROFILE "\n"
                           "  sudo apparmor_parser -r " PROFILE "\n",
                           quoted);
}

static void
advise_on_sysctl(GString *advice, const char *name, const char *wanted)
{
    if (sysctl_is(name, "0"))
        g_string_append_printf(advice,
                               "%s is 0. Raise it, and keep that in /etc/sysctl.d:\n"
                               "  sudo sysctl -w %s=%s\n",
                               name, name, wanted);
}

static void
advise_on_container(GString *advice)
{
    if (access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0)
        g_string_append(advice, "This is a container, which by default refuses namespaces. To "
                                "allow them, which weakens it, start it with:\n"
                                "  --security-opt seccomp=unconfined --security-opt "
                                "apparmor=unconfined --security-opt systempaths=unconfined\n");
    else if (prctl(PR_GET_SECCOMP) > 0)
        g_string_append(advice, "kerf runs under a seccomp filter, such as another sandbox's. "
                                "Start it outside that.\n");
}

char *
kerf_sandbox_advice(void)
{
    GString *advice = g_string_new(NULL);
    advise_on_landlock(advice);
    advise_on_apparmor(advice);
    advise_on_sysctl(advice, "kernel.unprivileged_userns_clone", "1");
    for (gsize i = 0; i < G_N_ELEMENTS(namespace_kinds); i++) {
        g_autofree char *name = g_strdup_printf("user.max_%s_namespaces", namespace_kinds[i]);
        advise_on_sysctl(advice, name, "10000");
    }
    if (advice->len == 0)
        advise_on_container(advice);
    g_strchomp(advice->str);
    return g_string_free(advice, advice->len == 0);
}
