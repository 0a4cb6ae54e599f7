#include "session/query.h"

const KerfQueryKind kerf_queries_files[] = {
    { NULL },
};
