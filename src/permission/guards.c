#include "permission/guards.h"

#include "permission/secrets.h"

#include <string.h>

static const char git_folder[] = ".git", own_folder[] = ".agents";

static gboolean
has_component(const char *path, const char *name)
{
    g_auto(GStrv) components = g_strsplit(path, "/", -1);
    for (char **component = components; *component != NULL; component++) {
        /* Some file systems ignore case. */
        if (g_ascii_strcasecmp(*component, name) == 0)
            return TRUE;
    }
    return FALSE;
}

KerfSubject
kerf_guard_subject(KerfGate *gate, KerfRuleKind access, const char *path, KerfKind kind)
{
    const char *name = kerf_workspace_relative(gate->workspace, path);
    KerfSubject subject = { access, .text = path };
    if (kerf_secrets_cover(gate->secrets, path, kind))
        subject.named = strrchr(path, '/') + 1;
    else if (access == KERF_RULE_WRITE && has_component(name, git_folder))
        subject.named = git_folder;
    else if (access == KERF_RULE_WRITE && has_component(name, own_folder))
        subject.named = own_folder;
    subject.free = subject.named == NULL && kerf_workspace_contains(gate->workspace, path);
    return subject;
}

KerfSubject
kerf_guard_change(KerfGate *gate, const KerfChange *change)
{
    gboolean is_folder = change->before.kind != KERF_KIND_FILE &&
                         change->after.kind != KERF_KIND_FILE && change->before.bytes == NULL &&
                         change->after.bytes == NULL;
    return kerf_guard_subject(gate, KERF_RULE_WRITE, change->path,
                              is_folder ? KERF_KIND_FOLDER : KERF_KIND_FILE);
}

static const char *
reason_for(KerfGate *gate, const KerfSubject *subject)
{
    if (subject->free || (subject->kind != KERF_RULE_READ && subject->kind != KERF_RULE_WRITE))
        return NULL;
    if (subject->named == git_folder)
        return "is git's own data, which can name programs to run";
    if (subject->named == own_folder)
        return "is kerf's own data or configuration";
    if (subject->named != NULL)
        return "may hold secrets";
    return kerf_workspace_contains(gate->workspace, subject->text) ? NULL
                                                                   : "is outside the workspace";
}

char *
kerf_guard_explain(KerfGate *gate, const KerfSubject *subjects)
{
    for (; subjects->text != NULL; subjects++) {
        const char *reason = reason_for(gate, subjects);
        if (reason != NULL)
            return g_strdup_printf(
                "%s %s.", kerf_workspace_relative(gate->workspace, subjects->text), reason);
    }
    return NULL;
}
