/* findings.h: sets out a review by file and line. */
#pragma once

#include <glib.h>

/* Markdown, with the lines of `report` that start with path:line sorted under their files. */
char *kerf_findings_arrange(const char *report);
