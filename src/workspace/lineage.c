#include "workspace/lineage.h"

#include "base/paths.h"

#include <string.h>

const char *
kerf_lineage_origin(const KerfLineage *lineage, const char *fallback)
{
    return lineage != NULL ? lineage->origin : fallback;
}

char *
kerf_lineage_carry(const KerfLineage *lineage, const char *path)
{
    return lineage != NULL && kerf_path_is_within(path, lineage->origin_top)
               ? g_build_filename(lineage->top, path + strlen(lineage->origin_top), NULL)
               : g_strdup(path);
}
