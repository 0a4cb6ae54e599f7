#include "terminal/widgets/age.h"

enum { WIDTH = 10, MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

void
kerf_age_add(KerfLine *line, double unix_seconds)
{
    int end = line->width + WIDTH;
    double seconds = (double)g_get_real_time() / G_USEC_PER_SEC - unix_seconds;
    if (seconds < MINUTE)
        kerf_line_add(line, KERF_STYLE_DETAIL, "just now");
    else if (seconds < HOUR)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fm ago", seconds / MINUTE);
    else if (seconds < DAY)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fh ago", seconds / HOUR);
    else
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fd ago", seconds / DAY);
    kerf_line_pad(line, end);
}
