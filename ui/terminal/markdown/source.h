/* source.h: the text that md4c is given for a block. */
#pragma once

#include "terminal/markdown/blocks.h"

/* The block at `index` of `text`, out of its lists, with what md4c would lose protected: LaTeX,
 * code outside backticks, and the addresses of reference links. A later block of a table gets the
 * table's heading again. */
GString *kerf_markdown_source(const char *text, const KerfBlocks *blocks, guint index);
