#include "permission/blame.h"

#include <string.h>

enum { TAIL_BYTES = 4096, CHANNEL_ERR = 2 };

struct KerfBlame {
    KerfCommand listener;
    GString *tail;
};

static gboolean
overhear(int channel, const char *bytes, gsize length, gpointer data)
{
    KerfBlame *blame = data;
    gsize kept = MIN(length, TAIL_BYTES);
    g_string_append_len(blame->tail, bytes + length - kept, kept);
    if (blame->tail->len > TAIL_BYTES)
        g_string_erase(blame->tail, 0, blame->tail->len - TAIL_BYTES);
    return blame->listener.on_output(channel, bytes, length, blame->listener.data);
}

KerfBlame *
kerf_blame_new(KerfCommand *command)
{
    KerfBlame *blame = g_new(KerfBlame, 1);
    *blame = (KerfBlame){ *command, g_string_new(NULL) };
    if (command->on_output != NULL) {
        command->on_output = overhear;
        command->data = blame;
    }
    return blame;
}

void
kerf_blame_free(KerfBlame *blame)
{
    g_string_free(blame->tail, TRUE);
    g_free(blame);
}

static gboolean
is_blamed(char *const *lines, const char *name)
{
    for (; *lines != NULL; lines++) {
        if (strstr(*lines, name) != NULL &&
            g_regex_match_simple("read-only file|resource busy|permission denied|"
                                 "unsupported file type|only add regular files",
                                 *lines, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return TRUE;
    }
    return FALSE;
}

void
kerf_blame_tell(KerfBlame *blame, const KerfWorkspace *workspace, const KerfFences *fences)
{
    const struct {
        GStrv paths;
        const char *reason;
    } kinds[] = {
        { fences->withheld, "as it is secret or the user's rules forbid reading it. Leave it out, "
                            "or name it in \"secrets\", which asks the user" },
        { fences->frozen, "as the user's rules forbid changing it unasked" },
    };
    g_auto(GStrv) lines = g_strsplit(blame->tail->str, "\n", -1);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        for (char **path = kinds[i].paths; path != NULL && *path != NULL; path++) {
            if (!is_blamed(lines, strrchr(*path, '/') + 1))
                continue;
            g_autofree char *text =
                g_strdup_printf("\n[kerf keeps commands from %s, %s.]\n",
                                kerf_workspace_relative(workspace, *path), kinds[i].reason);
            blame->listener.on_output(CHANNEL_ERR, text, strlen(text), blame->listener.data);
        }
    }
}
