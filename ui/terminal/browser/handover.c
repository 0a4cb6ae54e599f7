#include "terminal/browser/handover.h"

#include "base/json.h"
#include "base/mention.h"
#include "base/text.h"
#include "terminal/external.h"

#include <string.h>

enum { MAX_QUOTED = 2000 };

void
kerf_handover_attach(KerfChat *chat, const char *path)
{
    gsize caret = kerf_editor_caret(chat->draft);
    gboolean apart = caret == 0 || g_ascii_isspace(kerf_editor_text(chat->draft)[caret - 1]);
    /* To the engine, a leading ~ is the home folder. */
    g_autofree char *literal = g_strconcat(*path == '~' ? "./" : "", path, NULL);
    g_autofree char *mention = kerf_mention_spell(literal);
    g_autofree char *spaced = g_strconcat(apart ? "" : " ", mention, " ", NULL);
    kerf_editor_replace(chat->draft, caret, caret, spaced);
}

void
kerf_handover_comment(KerfChat *chat, const char *path, const KerfPreviewLine *line,
                      const char *comment)
{
    gsize length = kerf_text_prefix_length(line->text, strlen(line->text), MAX_QUOTED);
    length -= length > 0 && line->text[length - 1] == '\r';
    g_autofree char *text = g_strdup_printf("Comment on %s:%d%s\n> %.*s\n\n%s", path, line->number,
                                            line->removed ? " of HEAD, a line now removed" : "",
                                            (int)length, line->text, comment);
    kerf_chat_prompt(chat, text);
}

gboolean
kerf_handover_edit(const cJSON *located, int line, GError **error)
{
    g_autofree char *path =
        g_filename_from_uri(kerf_json_get_string(located, "uri", ""), NULL, error);
    return path != NULL && kerf_external_open(path, line, error);
}
