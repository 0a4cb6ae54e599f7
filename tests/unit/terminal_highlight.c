/* The pinned grammars through the terminal's highlighter, on a real main loop. */
#include "terminal/highlight.h"

#include <unistd.h>

/* `marked` is code in which "‹k:if›" says that `if` is a keyword. */
typedef struct {
    const char *hint, *marked;
} Sample;

static const Sample samples[] = {
    { "c", "‹k:#include› ‹s:<stdio.h>›\n‹t:int› ‹f:area›(‹t:Box› *‹-:box›) { ‹#:/* é */›\n"
           "  ‹f:puts›(‹s:\"a›‹c:\\n›‹s:\"›); ‹k:goto› out;\n"
           "out: ‹k:return› box->‹p:width› ‹o:/› ‹c:SCALE› + ‹c:2›; }\n" },
    { "cpp", "‹k:template› <‹k:typename› ‹t:T›> ‹k:class› ‹t:Box› {\n"
             "  ‹t:int› ‹f:size›() { ‹k:return› ‹c:1›; } ‹#:// one›\n};\n" },
    { "python",
      "‹k:def› ‹f:greet›(‹-:who›: ‹t:str›):  ‹#:# hello›\n"
      "    ‹k:return› ‹s:f\"hi ›‹o:{›‹-:who›}\".‹f:upper›() ‹o:+› who.‹p:name› * ‹c:3›\n" },
    { "javascript", "‹k:const› ‹f:view› = (‹-:n›) => <‹k:b› ‹p:id›=‹s:\"x\"›>{n.‹p:size›}</b>;\n"
                    "‹k:new› ‹t:Map›().‹f:set›(‹s:`a ›${‹-:n›}`, ‹c:null›); ‹#:// done›\n" },
    { "typescript", "‹k:interface› ‹t:Box› { ‹p:width›: ‹t:number› }\n"
                    "‹k:function› ‹f:area›(‹-:box›: Box) { ‹k:return› <number>‹c:2›; }\n" },
    { "tsx", "‹k:const› ‹-:view›: ‹t:Node› = <‹k:div› ‹p:id›=‹s:\"x\"›>{‹f:name›()}</div>;\n" },
    { "go", "‹k:package› main\n‹k:func› (b ‹t:Box›) ‹f:Area›() ‹t:int› { ‹#:// square›\n"
            "\tfmt.‹f:Println›(‹s:\"x\"›, ‹c:nil›)\n\t‹k:return› ‹-:b›.‹p:side› ‹o:*› ‹c:2›\n}\n" },
    { "rust", "‹k:fn› ‹f:area›(‹-:b›: &‹t:Shape›) -> ‹t:u32› { ‹#:// square›\n"
              "    ‹f:println!›(‹s:\"x\"›); b.‹p:side›.‹f:pow›(‹c:2›) + ‹c:MARGIN›\n}\n" },
    { "java",
      "‹k:class› ‹t:Box› { ‹#:/** Area. */›\n"
      "  ‹t:int› ‹f:area›(‹t:String› ‹-:unit›) { ‹k:return› ‹f:scale›(‹s:\"m\"›, ‹c:2›); } }\n" },
    { "bash", "‹k:if› ‹f:grep› ‹c:-q› ‹s:'x'› ‹-:notes›; ‹k:then› ‹#:# found›\n"
              "  ‹k:local› ‹p:n›=‹s:\"a ›$(‹f:wc› ‹-:notes›)\" ‹o:||› true\n‹k:fi›\n" },
    { "json", "{ ‹p:\"name\"›: ‹s:\"kerf\"›, \"all\": [‹c:1.5›, ‹c:true›] }" },
    { "ruby", "‹k:class› ‹t:Box› ‹#:# square›\n  ‹k:def› ‹f:area›(‹-:side›)\n"
              "    ‹p:@last› = ‹-:side›.‹f:pow›(‹c:2›, ‹s:\"m\"›)\n  ‹k:end›\nend\n" },
    { "html", "‹#:<!-- top -->›<‹k:a› ‹p:href›=\"‹s:/home›\">‹-:Home›</‹k:a›>\n" },
    { "css", "‹k:body› .‹p:note› { ‹p:width›: ‹f:calc›(‹c:2›‹t:em›); content: ‹s:\"x\"›; } ‹#:/* a "
             "*/›\n" },
    { "yaml",
      "‹#:# jobs›\n‹p:name›: ‹s:build›\n‹p:steps›:\n  - { ‹p:tries›: ‹c:3›, on: ‹c:true› }\n" },
    { "toml", "[‹t:package›] ‹#:# us›\n‹p:name› ‹o:=› ‹s:\"kerf\"›\n‹p:jobs› = ‹c:4›\n" },
    { "saved.PY", "\xEF\xBB\xBF‹k:import› os\r\n\r\n‹f:print›(‹s:'\xE9'›)\r\n" },
};

static guint n_ready;

static void
on_ready(G_GNUC_UNUSED gpointer data)
{
    n_ready++;
}

static void
wait_for_ready(guint count)
{
    while (n_ready < count)
        g_main_context_iteration(NULL, TRUE);
    n_ready = 0;
}

static char
letter_at(const KerfHighlight *highlight, gsize offset)
{
    static const char letters[KERF_N_ROLES] = {
        [KERF_STYLE_TEXT] = '-',    [KERF_STYLE_KEYWORD] = 'k',  [KERF_STYLE_STRING] = 's',
        [KERF_STYLE_COMMENT] = '#', [KERF_STYLE_CONSTANT] = 'c', [KERF_STYLE_FUNCTION] = 'f',
        [KERF_STYLE_TYPE] = 't',    [KERF_STYLE_PROPERTY] = 'p', [KERF_STYLE_OPERATOR] = 'o',
    };
    gsize run_end;
    KerfStyle style = kerf_highlight_at(highlight, offset, &run_end);
    g_assert_cmpuint(run_end, >, offset);
    return letters[style];
}

/* `wanted` gets a letter for each byte of `code`, or a space where anything will do. */
static void
unmark(const char *marked, GString *code, GString *wanted)
{
    char letter = ' ';
    while (*marked != '\0') {
        if (g_str_has_prefix(marked, "‹")) {
            letter = marked[strlen("‹")];
            marked += strlen("‹k:");
        } else if (g_str_has_prefix(marked, "›")) {
            letter = ' ';
            marked += strlen("›");
        } else {
            g_string_append_c(code, *marked++);
            g_string_append_c(wanted, letter);
        }
    }
}

static void
test_sample(gconstpointer data)
{
    const Sample *sample = data;
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GString) wanted = g_string_new(NULL);
    unmark(sample->marked, code, wanted);
    KerfHighlight *highlight =
        kerf_highlight_new(sample->hint, code->str, code->len, on_ready, NULL);
    g_assert_cmpint(letter_at(highlight, 0), ==, '-');
    wait_for_ready(1);

    g_autofree char *found = g_strdup(wanted->str);
    for (gsize i = 0; i < code->len; i++)
        found[i] = found[i] == ' ' ? ' ' : letter_at(highlight, i);
    g_assert_cmpstr(found, ==, wanted->str);
    kerf_highlight_free(highlight);
}

static gboolean
look_alike(const KerfHighlight *a, const KerfHighlight *b, gsize length)
{
    for (gsize i = 0; i < length; i++) {
        if (letter_at(a, i) != letter_at(b, i))
            return FALSE;
    }
    return TRUE;
}

static GString *
long_program(guint n_functions)
{
    GString *code = g_string_new(NULL);
    for (guint i = 0; i < n_functions; i++)
        g_string_append_printf(code,
                               "/* Step\nnumber %u. */\nint\nstep_%u(void)\n{\n"
                               "    return weigh(\"é\", %u);\n}\n\n",
                               i, i, i);
    return code;
}

static void
test_streamed_text_ends_as_if_whole(void)
{
    g_autoptr(GString) code = long_program(200);
    /* Too long for the part that is parsed while the text grows. */
    g_autofree char *remark = g_strnfill(5000, '\n');
    g_string_append_printf(code, "/*%s int x; */ int y;\n", remark);
    KerfHighlight *whole = kerf_highlight_new("c", code->str, code->len, on_ready, NULL);
    wait_for_ready(1);

    KerfHighlight *grown = kerf_highlight_new("c", "", 0, on_ready, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (gsize length = 1; length < code->len; length++) {
        kerf_highlight_update(grown, code->str, length);
        if (g_rand_int_range(random, 0, 1500) == 0 && length > 100)
            wait_for_ready(1);
    }
    kerf_highlight_update(grown, code->str, code->len);
    while (!look_alike(grown, whole, code->len))
        wait_for_ready(1);
    kerf_highlight_free(grown);
    kerf_highlight_free(whole);
}

static void
test_updates_are_coalesced_and_keep_old_colours(void)
{
    g_autoptr(GString) code = long_program(200);
    gsize most = code->len - 1000;
    KerfHighlight *whole = kerf_highlight_new("c", code->str, code->len, on_ready, NULL);
    KerfHighlight *grown = kerf_highlight_new("c", code->str, most, on_ready, NULL);
    wait_for_ready(2);
    for (gsize length = most; length <= code->len; length++)
        kerf_highlight_update(grown, code->str, length);
    g_assert_true(look_alike(grown, whole, most - 100));
    g_assert_false(look_alike(grown, whole, code->len));

    wait_for_ready(1);
    g_assert_true(look_alike(grown, whole, code->len));

    /* After the pass over the whole, nothing is left to wake the loop. */
    wait_for_ready(1);
    gint priority, timeout;
    g_main_context_acquire(NULL);
    g_main_context_prepare(NULL, &priority);
    g_main_context_query(g_main_context_default(), priority, &timeout, NULL, 0);
    g_main_context_release(NULL);
    g_assert_cmpint(timeout, ==, -1);
    kerf_highlight_free(grown);
    kerf_highlight_free(whole);
}

static void
test_replaced_text_is_coloured_anew(void)
{
    KerfHighlight *highlight = kerf_highlight_new("python", "# a remark", 10, on_ready, NULL);
    wait_for_ready(1);
    kerf_highlight_update(highlight, "pass", 4);
    wait_for_ready(1);
    g_assert_cmpint(letter_at(highlight, 0), ==, 'k');
    g_assert_cmpint(letter_at(highlight, 4), ==, '-');
    kerf_highlight_free(highlight);
}

static void
never_ready(G_GNUC_UNUSED gpointer data)
{
    g_assert_not_reached();
}

static void
test_freed_and_unknown_never_call_back(void)
{
    g_autoptr(GString) code = long_program(200);
    KerfHighlight *unknown = kerf_highlight_new("klingon", "int x;", 6, never_ready, NULL);
    for (guint i = 0; i < 20; i++) {
        KerfHighlight *freed = kerf_highlight_new("c", code->str, 100 * i, never_ready, NULL);
        kerf_highlight_update(freed, code->str, code->len);
        kerf_highlight_free(freed);
        KerfHighlight *kept = kerf_highlight_new("c", "int x;", 6, on_ready, NULL);
        wait_for_ready(1);
        kerf_highlight_free(kept);
    }
    g_assert_cmpint(letter_at(unknown, 0), ==, '-');
    kerf_highlight_free(unknown);
}

static void
test_only_the_start_of_a_huge_line_is_coloured(void)
{
    g_autofree char *line = g_strnfill(5 << 20, 'x');
    line[0] = '#';
    KerfHighlight *highlight = kerf_highlight_new("python", line, 5 << 20, on_ready, NULL);
    wait_for_ready(1);
    g_assert_cmpint(letter_at(highlight, (1 << 20) - 1), ==, '#');
    g_assert_cmpint(letter_at(highlight, 1 << 20), ==, '-');
    kerf_highlight_free(highlight);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("KERF_HOME", "/nonexistent", TRUE);
    alarm(240); /* Colours that never come would otherwise hang the suite. */
    for (guint i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = g_strconcat("/highlight/sample/", samples[i].hint, NULL);
        g_test_add_data_func(path, &samples[i], test_sample);
    }
    g_test_add_func("/highlight/streamed", test_streamed_text_ends_as_if_whole);
    g_test_add_func("/highlight/coalesced", test_updates_are_coalesced_and_keep_old_colours);
    g_test_add_func("/highlight/replaced", test_replaced_text_is_coloured_anew);
    g_test_add_func("/highlight/silent", test_freed_and_unknown_never_call_back);
    g_test_add_func("/highlight/huge-line", test_only_the_start_of_a_huge_line_is_coloured);
    return g_test_run();
}
