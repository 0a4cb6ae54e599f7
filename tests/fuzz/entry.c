/* entry.c: what libFuzzer calls. */
#include "fuzz.h"

#include <locale.h>
#include <stdlib.h>

/* GLib would end with SIGTRAP, on which libFuzzer does not save the input. */
static void
on_log(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
       G_GNUC_UNUSED gpointer data)
{
    g_printerr("%s\n", message);
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        abort();
}

int
LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    g_log_set_default_handler(on_log, NULL);
    g_assert_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    return 0;
}

int
LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    fuzz_one((FuzzInput){ size > 0 ? (const char *)data : "", size });
    return 0;
}
