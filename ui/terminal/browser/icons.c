#include "terminal/browser/icons.h"

#include <string.h>

/* By the end of the name. The code points are the same in Nerd Fonts 2 and 3. */
static const struct {
    const char *icon, *endings[8];
} icons[] = {
    { "\uE615", { "cmakelists.txt", "makefile", ".cmake", ".toml", ".yaml", ".yml", ".ini" } },
    { "\uE61E", { ".c", ".h" } },
    { "\uE61D", { ".cc", ".cpp", ".cxx", ".hpp" } },
    { "\uE606", { ".py", ".pyi" } },
    { "\uE74E", { ".js", ".jsx", ".mjs", ".cjs" } },
    { "\uE628", { ".ts", ".tsx" } },
    { "\uE7A8", { ".rs" } },
    { "\uE627", { ".go" } },
    { "\uE738", { ".java" } },
    { "\uE739", { ".rb" } },
    { "\uE620", { ".lua" } },
    { "\uE736", { ".html" } },
    { "\uE749", { ".css", ".scss" } },
    { "\uE60B", { ".json", ".jsonl" } },
    { "\uE609", { ".md" } },
    { "\uE795", { ".sh", ".bash", ".zsh", ".fish" } },
    { "\uE702", { ".gitignore", ".gitattributes", ".gitmodules" } },
    { "\uE7B0", { "dockerfile" } },
    { "\uF1C0", { ".sql", ".db", ".sqlite" } },
    { "\uF1C5", { ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp" } },
    { "\uF1C6", { ".zip", ".gz", ".xz", ".tar", ".zst" } },
    { "\uF023", { ".lock", ".env", ".pem", ".key" } },
};

const char *
kerf_icon_for_file(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(icons); i++) {
        for (const char *const *ending = icons[i].endings; *ending != NULL; ending++) {
            if (g_str_has_suffix(lower, *ending))
                return icons[i].icon;
        }
    }
    return "\uF016";
}

const char *
kerf_icon_for_folder(gboolean open)
{
    return open ? "\uF07C" : "\uF07B";
}
