/* scope.h: the place that glob, grep or tree looks at, and ripgrep run over it. */
#pragma once

#include "disk.h"
#include "lines.h"

typedef struct {
    KerfCall *call;
    FilesStat *stat;
    char *
        folder; /* makes a relative path one for the model and the host: "" or with a final slash */
    char *prefix; /* what comes before a relative path in ripgrep's output */
    gboolean in_repository;
    gboolean timed_out, unreadable; /* why results may be missing */
} FilesScope;

/* From the call's `path`. It has passed the permission gate. */
FilesScope *files_scope_new(KerfCall *call, gboolean allow_file, GError **error);
void files_scope_free(FilesScope *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilesScope, files_scope_free)

/* Whether a folder of this name is never searched. */
gboolean files_scope_skips(const char *name);

/* Each option must be one word, such as --regexp=TEXT, so that no text can become an option. */
gboolean files_scope_ripgrep(FilesScope *scope, const char *const *options, FilesSplitter *splitter,
                             GError **error);

/* A relative path as the model should write it. */
char *files_scope_show(const FilesScope *scope, const char *relative);

/* The tool's text: `body`, spilled if long, or else `if_empty`; then a note, which may be NULL, and
 * why results may be missing. */
char *files_scope_report(const FilesScope *scope, const GString *body, const char *if_empty,
                         const char *note);
