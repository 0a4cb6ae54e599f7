/* find.c: /find_skills, which searches the installed skills and the user's sources. */
#include "base/json.h"
#include "base/text.h"
#include "install.h"
#include "listing.h"
#include "parts.h"

enum { MOST_SHOWN = 20, DESCRIPTION_LENGTH = 160 };

static const char setup[] =
    "No source is set up, so only installed skills were searched. List git URLs or folders in "
    "settings.json, and `/reload`:\n\n```json\n"
    "{ \"extension_settings\": { \"skills\": { \"sources\": [\"~/team/skills\"] } } }\n```";

/* Returns those that it has shown. */
static GPtrArray *
show_matches(GString *text, const char *title, const GPtrArray *skills, const char *query)
{
    GPtrArray *found = listing_search(skills, query);
    g_string_append_printf(text, "**%s**\n\n%s", title,
                           found->len == 0 ? "Nothing matches.\n" : "");
    for (guint i = 0; i < MIN(found->len, MOST_SHOWN); i++) {
        const Skill *skill = found->pdata[i];
        g_autofree char *description = kerf_text_headline(skill->description, DESCRIPTION_LENGTH);
        g_string_append_printf(text, "- `%s` %s\n", skill->name, description);
    }
    if (found->len > MOST_SHOWN) {
        g_string_append_printf(text, "- and %u more\n", found->len - MOST_SHOWN);
        g_ptr_array_set_size(found, MOST_SHOWN);
    }
    g_string_append_c(text, '\n');
    return found;
}

static gboolean
is_offered(const GArray *offers, const char *name)
{
    for (guint i = 0; i < offers->len; i++) {
        if (g_str_equal(g_array_index(offers, Offer, i).skill->name, name))
            return TRUE;
    }
    return FALSE;
}

/* Returns the source, which its offers need, or NULL. */
static Source *
search_source(const Shelf *library, const char *address, const char *query, GString *text,
              GArray *offers)
{
    g_autoptr(GError) error = NULL;
    Source *source = source_open(library->reader.call, library->workspace, address, &error);
    if (source == NULL) {
        kerf_call_warn(library->reader.call, "%s", error->message);
        return NULL;
    }
    g_autoptr(GPtrArray) found = show_matches(text, address, source->shelf->skills, query);
    for (guint i = 0; i < found->len; i++) {
        Offer offer = { source, found->pdata[i] };
        if (skill_find(library->skills, offer.skill->name) == NULL &&
            !is_offered(offers, offer.skill->name))
            g_array_append_val(offers, offer);
    }
    return source;
}

char *
skills_find_command(KerfCall *call, GError **error)
{
    g_autoptr(GString) query = g_string_new(kerf_call_get_string(call, "arguments", ""));
    gboolean for_user = g_string_replace(query, INSTALL_FOR_USER, "", 0) > 0;
    g_autoptr(cJSON) setting = kerf_call_request(
        call, "settings.get", kerf_json_object("name", kerf_json_string("sources"), NULL), error);
    if (setting == NULL)
        return NULL;
    g_auto(GStrv) addresses = kerf_json_get_strv(setting, "value");
    g_autoptr(Shelf) library = library_open(call);
    g_autoptr(GString) text = g_string_new(NULL);
    g_ptr_array_unref(show_matches(text, "Installed", library->skills, query->str));
    if (*addresses == NULL)
        return g_strconcat(text->str, setup, NULL);

    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    for (char **address = addresses; *address != NULL && !kerf_call_cancelled(call); address++) {
        Source *source = search_source(library, g_strstrip(*address), query->str, text, offers);
        if (source != NULL)
            g_ptr_array_add(sources, source);
    }
    if (offers->len == 0)
        return g_strdup(g_strchomp(text->str));
    if (install_can_ask(call) && install_choose(call, offers, NULL))
        return install_offers(library, offers, for_user, error);
    return g_strconcat(text->str, "`/skill install SOURCE NAME` installs one.", NULL);
}
