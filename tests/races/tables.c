/* tables.c: functions that fill or read a table of GLib's own, which it guards for itself. */
#include "interpose.h"

#define GUARDED(type, name, parameters, arguments)                                                 \
    type name parameters                                                                           \
    {                                                                                              \
        UNWATCHED;                                                                                 \
        return REAL(name) arguments;                                                               \
    }

/* clang-format off */
GUARDED(GQuark, g_quark_from_static_string, (const gchar *string), (string))
GUARDED(GQuark, g_quark_from_string, (const gchar *string), (string))
GUARDED(GQuark, g_quark_try_string, (const gchar *string), (string))
GUARDED(const gchar *, g_intern_static_string, (const gchar *string), (string))
GUARDED(const gchar *, g_intern_string, (const gchar *string), (string))
GUARDED(const gchar *, g_strerror, (gint errnum), (errnum))
GUARDED(const gchar *, g_get_home_dir, (void), ())
GUARDED(const gchar *, g_get_tmp_dir, (void), ())
GUARDED(const gchar *, g_get_user_cache_dir, (void), ())
GUARDED(const gchar *, g_get_user_config_dir, (void), ())
GUARDED(const gchar *, g_get_user_data_dir, (void), ())
GUARDED(const gchar *, g_get_user_state_dir, (void), ())
GUARDED(GDateTime *, g_date_time_new_now_local, (void), ())
GUARDED(GDateTime *, g_date_time_new_from_unix_local, (gint64 t), (t))
/* clang-format on */

/* GLib makes these on first use, which may be within another of its functions. */
__attribute__((constructor)) static void
use_first(void)
{
    g_get_tmp_dir();
    g_error_free(g_error_new_literal(G_FILE_ERROR, G_FILE_ERROR_FAILED, ""));
}
