/* assertions.c: the properties that several targets check. */
#include "fuzz.h"

#include <string.h>

void
fuzz_assert_printable(const char *text, const char *allowed)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)) && strchr(allowed, *at) == NULL)
            g_error("U+%04X is in \"%s\"", g_utf8_get_char(at), g_strescape(text, NULL));
    }
}

void
fuzz_assert_json(const cJSON *value)
{
    g_autofree char *printed = kerf_json_print(value);
    g_assert_true(g_utf8_validate(printed, -1, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) parsed = kerf_json_parse(printed, -1, &error);
    g_assert_no_error(error);
}

void
fuzz_assert_same(GString *first, GString *second)
{
    if (!g_string_equal(first, second))
        g_error("\"%s\" is not \"%s\"", g_strescape(first->str, NULL),
                g_strescape(second->str, NULL));
    g_string_free(first, TRUE);
    g_string_free(second, TRUE);
}
