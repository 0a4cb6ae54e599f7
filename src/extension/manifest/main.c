/* kerf-manifest NAME.so: writes NAME.json, so that kerf need not open the plugin until it is used.
 */
#include "extension/plugin.h"

#include <stdio.h>

int
main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: kerf-manifest PLUGIN.so\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(KerfHostPlugin) plugin = kerf_plugin_new(argv[1], FALSE, &error);
    g_autofree char *path = kerf_plugin_manifest_path(argv[1]);
    g_autofree char *text = plugin != NULL ? kerf_json_print(kerf_plugin_manifest(plugin)) : NULL;
    if (text != NULL && g_file_set_contents(path, text, -1, &error))
        return 0;
    fprintf(stderr, "kerf-manifest: %s: %s\n", argv[1], error->message);
    return 1;
}
