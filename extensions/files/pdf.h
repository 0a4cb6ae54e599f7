/* pdf.h: a PDF's text, by way of poppler's pdftotext in the read-only sandbox. */
#pragma once

#include <kerf/tool.h>

enum { FILES_PDF_BYTES = 10 << 20 };

gboolean files_is_pdf(const char *bytes, gsize length);

/* The text of `pdf`, the content of `path`, with a line to mark each page. */
GString *files_pdf_text(KerfCall *call, const char *path, const GString *pdf, GError **error);
