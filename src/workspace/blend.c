#include "workspace/blend.h"

#include "workspace/git.h"

#include <git2.h>

GBytes *
kerf_blend(const KerfImage *base, const KerfImage *ours, const KerfImage *theirs, gboolean *clean)
{
    const KerfImage *const images[] = { base, ours, theirs };
    git_merge_file_input inputs[G_N_ELEMENTS(images)];
    *clean = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(images); i++) {
        if (images[i]->kind != KERF_KIND_FILE || images[i]->bytes == NULL)
            return NULL;
        gsize size;
        const char *bytes = g_bytes_get_data(images[i]->bytes, &size);
        inputs[i] = (git_merge_file_input){ .version = GIT_MERGE_FILE_INPUT_VERSION,
                                            .ptr = size > 0 ? bytes : "",
                                            .size = size };
    }
    kerf_git_init();
    git_merge_file_options options = { .version = GIT_MERGE_FILE_OPTIONS_VERSION,
                                       .our_label = "origin",
                                       .their_label = "worktree" };
    git_merge_file_result result = { 0 };
    /* For binary files it succeeds with no result. */
    gboolean merged = git_merge_file(&result, &inputs[0], &inputs[1], &inputs[2], &options) == 0 &&
                      (result.automergeable || result.ptr != NULL);
    GBytes *bytes = merged ? g_bytes_new(result.ptr, result.len) : NULL;
    *clean = merged && result.automergeable;
    git_merge_file_result_free(&result);
    return bytes;
}
