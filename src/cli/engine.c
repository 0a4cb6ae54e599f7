#include "engine.h"

#include "base/error.h"
#include "base/paths.h"

#include <dlfcn.h>

const KerfSessionOps *
kerf_engine_connect(GError **error)
{
    g_autofree char *path = kerf_path_bundled("libkerf.so");
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const KerfSessionOps *(*entry)(void) = library ? dlsym(library, KERF_ENGINE_SYMBOL) : NULL;
    if (entry != NULL)
        return entry();
    kerf_fail(error, KERF_ERROR_FAILED, "Cannot load the engine: %s.", dlerror());
    return NULL;
}
