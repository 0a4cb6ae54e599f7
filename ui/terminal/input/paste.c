#include "terminal/input/paste.h"

#include "base/picture.h"
#include "base/text.h"
#include "terminal/decoder.h"
#include "terminal/subprocess.h"

enum { PATIENCE_MS = 10000, MAX_COMPLAINT = 200 };

typedef struct KerfPasteProgram {
    const char *display; /* the variable that says it can work */
    const char *package;
    const char *list[7], *fetch[6]; /* `fetch` is followed by a type */
} Program;

static const Program programs[] = {
    { "WAYLAND_DISPLAY",
      "wl-clipboard",
      { "wl-paste", "--list-types" },
      { "wl-paste", "--no-newline", "--type" } },
    { "DISPLAY",
      "xclip",
      { "xclip", "-selection", "clipboard", "-out", "-target", "TARGETS" },
      { "xclip", "-selection", "clipboard", "-out", "-target" } },
};

/* Best first. An image wins, since the terminal's own paste gives the text. */
static const char *const types[] = {
    "image/png",   "image/jpeg", "image/webp", "image/gif", "text/plain;charset=utf-8",
    "UTF8_STRING", "text/plain", "STRING",     NULL,
};

/* Each returns NULL, or why nothing was pasted. */

static char *
take_image(KerfChat *chat, const GString *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strdup_printf("Image %u", chat->composer.images + 1);
    cJSON *picture = kerf_picture_new(name, bytes->str, bytes->len, &error);
    if (picture == NULL)
        return g_strdup(error->message);
    chat->composer.images++;
    kerf_editor_insert_picture(chat->draft, picture);
    return NULL;
}

static char *
take_text(KerfChat *chat, GString *bytes)
{
    g_autofree char *text = kerf_decoder_paste_text(bytes);
    if (text == NULL)
        return g_strdup_printf("Nothing was pasted: the limit is %d MB.", KERF_PASTE_LIMIT >> 20);
    kerf_editor_input(chat->draft, &(KerfInput){ .type = KERF_INPUT_PASTE, .text = text });
    return NULL;
}

static void on_end(GString *output, const char *failure, gpointer data);

static char *
run(KerfPaste *paste)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(
        builder, (const char **)(paste->type ? paste->program->fetch : paste->program->list));
    if (paste->type != NULL)
        g_strv_builder_add(builder, paste->type);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    paste->run = kerf_subprocess_start(argv, KERF_PASTE_LIMIT, PATIENCE_MS, on_end, paste, &error);
    return paste->run == NULL ? g_strconcat("Nothing was pasted. ", error->message, NULL) : NULL;
}

static char *
take_types(KerfPaste *paste, const char *list)
{
    g_auto(GStrv) offered = g_strsplit(list, "\n", -1);
    for (const char *const *type = types; *type != NULL; type++) {
        paste->type = *type;
        if (g_strv_contains((const char *const *)offered, *type))
            return run(paste);
    }
    return g_strdup("The clipboard holds no text, and no PNG, JPEG, GIF or WebP.");
}

static char *
explain(const KerfPaste *paste, const char *failure)
{
    if (g_regex_match_simple("TARGETS not available|no owner|Nothing is copied|No selection",
                             failure, 0, 0))
        return g_strdup("The clipboard is empty.");
    g_autofree char *line = kerf_text_headline(failure, MAX_COMPLAINT);
    return g_strdup_printf("Nothing was pasted. %s: %s", paste->program->list[0], line);
}

/* Takes `problem`, which may be NULL. */
static void
settle(KerfPaste *paste, char *problem)
{
    if (problem != NULL)
        kerf_app_flash(paste->app, "%s", problem);
    g_free(problem);
    kerf_app_draw_soon(paste->app);
}

static void
on_end(GString *output, const char *failure, gpointer data)
{
    KerfPaste *paste = data;
    g_autoptr(KerfSubprocess) ended = g_steal_pointer(&paste->run);
    settle(paste, failure != NULL                           ? explain(paste, failure)
                  : paste->type == NULL                     ? take_types(paste, output->str)
                  : g_str_has_prefix(paste->type, "image/") ? take_image(paste->chat, output)
                                                            : take_text(paste->chat, output));
}

/* NULL if there is none to use, which the user is told. */
static const Program *
find_program(KerfApp *app)
{
    const Program *missing = NULL;
    for (const Program *at = programs; at < programs + G_N_ELEMENTS(programs); at++) {
        const char *display = g_getenv(at->display);
        if (display == NULL || *display == '\0')
            continue;
        g_autofree char *path = g_find_program_in_path(at->list[0]);
        if (path != NULL)
            return at;
        missing = missing != NULL ? missing : at;
    }
    if (missing != NULL)
        kerf_app_flash(app, "To read the clipboard, install the package %s.", missing->package);
    else
        kerf_app_flash(app, "There is no display, so no clipboard. Attach an image with @file.");
    return NULL;
}

void
kerf_paste_start(KerfApp *app)
{
    KerfPaste *paste = &app->chat->composer.paste;
    const Program *program = paste->run == NULL ? find_program(app) : NULL;
    if (program == NULL)
        return;
    *paste = (KerfPaste){ app, app->chat, .program = program };
    settle(paste, run(paste));
}
