/* replay.c: stands in for libFuzzer in the ordinary build, and runs each file once. */
#include "fuzz.h"

int
main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        g_printerr("Running: %s\n", argv[i]);
        g_autofree char *contents = NULL;
        gsize length = 0;
        g_autoptr(GError) error = NULL;
        g_file_get_contents(argv[i], &contents, &length, &error);
        g_assert_no_error(error);
        g_autofree guint8 *exact = g_memdup2(contents, length);
        LLVMFuzzerTestOneInput(exact, length);
    }
    return 0;
}
