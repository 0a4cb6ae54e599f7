#include "terminal/markdown/prose.h"

#include "terminal/markdown/code.h"
#include "terminal/markdown/entity.h"
#include "terminal/markdown/table.h"

#include <md4c.h>
#include <string.h>

enum { DEEPEST = 32, NARROWEST = 4, GIVE_UP = -1 };

/* A block or a span that has been entered. */
typedef struct {
    gboolean is_span; /* md4c does not always pair these up */
    KerfStyle style;
    int width;
    guint first_row;
    guint depth;     /* of lists */
    gboolean tight;  /* no blank rows come between the blocks in it */
    gboolean counts; /* it is a numbered list, whose next item is `number` */
    guint number;
    KerfLine *mark;   /* of an item or a quote */
    gsize first_byte; /* in `words` */
} Frame;

typedef struct {
    KerfProseLayout layout;
    GPtrArray *rows;
    GPtrArray *text; /* the lines of the paragraph or cell being read */
    GString *words;  /* all the text so far, to compare a link's with its address */
    KerfTable *table;
    Frame frames[DEEPEST], *top;
} Prose;

static KerfLine *
current_line(Prose *prose)
{
    if (prose->text->len == 0)
        kerf_lines_add(prose->text, KERF_STYLE_TEXT, "");
    return prose->text->pdata[prose->text->len - 1];
}

static void
break_line(Prose *prose)
{
    current_line(prose);
    kerf_lines_add(prose->text, KERF_STYLE_TEXT, "");
}

static void
flush_text(Prose *prose)
{
    for (guint i = 0; i < prose->text->len; i++)
        kerf_lines_wrap(prose->rows, prose->text->pdata[i],
                        (KerfFlow){ .width = prose->top->width });
    g_ptr_array_set_size(prose->text, 0);
}

static gboolean
push(Prose *prose)
{
    if (prose->top == &prose->frames[DEEPEST - 1])
        return FALSE;
    Frame *frame = ++prose->top;
    *frame = frame[-1];
    frame->mark = NULL;
    frame->first_row = prose->rows->len;
    frame->first_byte = prose->words->len;
    return TRUE;
}

static void
pop(Prose *prose)
{
    g_clear_pointer(&prose->top->mark, kerf_line_free);
    prose->top--;
}

static void
set_role(Frame *frame, KerfRole role)
{
    frame->style = (frame->style & ~(KerfStyle)KERF_ROLE_MASK) | role;
}

static KerfLine *
item_mark(Frame *list, const MD_BLOCK_LI_DETAIL *item)
{
    static const char *const bullets[] = { "• ", "◦ ", "▪ " };
    KerfLine *mark = kerf_line_new();
    if (list->counts)
        kerf_line_printf(mark, KERF_STYLE_ACCENT, "%u. ", list->number++);
    if (item->is_task && item->task_mark == ' ')
        kerf_line_add(mark, KERF_STYLE_DETAIL, "☐ ");
    else if (item->is_task)
        kerf_line_add(mark, KERF_STYLE_SUCCESS, "☑ ");
    else if (!list->counts)
        kerf_line_add(mark, KERF_STYLE_ACCENT, bullets[(list->depth - 1) % G_N_ELEMENTS(bullets)]);
    return mark;
}

static void
enter_list(Prose *prose, const MD_BLOCK_OL_DETAIL *numbered)
{
    Frame *frame = prose->top;
    frame->depth++;
    frame->tight = TRUE;
    frame->counts = numbered != NULL;
    gboolean leading = frame->depth == prose->layout.depth + 1 && prose->rows->len == 0;
    if (numbered != NULL)
        frame->number = leading && prose->layout.number ? prose->layout.number : numbered->start;
}

static void
add_rule(Prose *prose)
{
    KerfLine *row = kerf_lines_add(prose->rows, KERF_STYLE_TEXT, "");
    while (row->width < prose->top->width)
        kerf_line_add(row, KERF_STYLE_BORDER, "─");
}

static int
enter_block(MD_BLOCKTYPE type, void *detail, void *user_data)
{
    Prose *prose = user_data;
    flush_text(prose);
    if (!prose->top->tight && prose->rows->len > prose->top->first_row)
        kerf_lines_add(prose->rows, KERF_STYLE_TEXT, "");
    if (!push(prose))
        return GIVE_UP;
    Frame *frame = prose->top;
    if (type == MD_BLOCK_QUOTE) {
        frame->mark = kerf_line_of(KERF_STYLE_BORDER, "▎ ");
        frame->tight = FALSE;
        set_role(frame, KERF_STYLE_QUOTE);
    } else if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        enter_list(prose, type == MD_BLOCK_OL ? detail : NULL);
    } else if (type == MD_BLOCK_LI) {
        frame->mark = item_mark(frame - 1, detail);
    } else if (type == MD_BLOCK_HR) {
        add_rule(prose);
    } else if (type == MD_BLOCK_H) {
        guint level = ((MD_BLOCK_H_DETAIL *)detail)->level;
        frame->style = level > 2 ? KERF_STYLE_HEADING : KERF_STYLE_TITLE;
        frame->style |= level == 1 ? KERF_UNDERLINE : 0;
    } else if (type == MD_BLOCK_TH) {
        frame->style |= KERF_BOLD;
    } else if (type == MD_BLOCK_TABLE) {
        guint columns = ((MD_BLOCK_TABLE_DETAIL *)detail)->col_count;
        if (columns == 0 || columns > KERF_TABLE_COLUMNS)
            return GIVE_UP;
        prose->table = kerf_table_new(columns);
    }
    if (frame->mark == NULL)
        return 0;
    frame->width -= frame->mark->width;
    return frame->width < NARROWEST ? GIVE_UP : 0;
}

static void
add_cell(Prose *prose, const MD_BLOCK_TD_DETAIL *cell)
{
    KerfAlign align = cell->align == MD_ALIGN_RIGHT    ? KERF_ALIGN_RIGHT
                      : cell->align == MD_ALIGN_CENTER ? KERF_ALIGN_CENTRE
                                                       : KERF_ALIGN_LEFT;
    kerf_table_add(prose->table, prose->text, align);
    prose->text = kerf_lines_new();
}

static void
add_marks(Prose *prose, gboolean on_every_row)
{
    const Frame *frame = prose->top;
    if (prose->rows->len == frame->first_row)
        kerf_lines_add(prose->rows, KERF_STYLE_TEXT, "");
    g_autoptr(KerfLine) blank = kerf_line_new();
    kerf_line_pad(blank, frame->mark->width);
    kerf_lines_indent(prose->rows, frame->first_row, frame->mark,
                      on_every_row ? frame->mark : blank);
}

static KerfSlice
words_inside(const Prose *prose)
{
    gsize start = prose->top->first_byte;
    return (KerfSlice){ prose->words->str + start, prose->words->len - start };
}

static int
leave_block(MD_BLOCKTYPE type, void *detail, void *user_data)
{
    Prose *prose = user_data;
    if (prose->top->is_span)
        return GIVE_UP;
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
        add_cell(prose, detail);
    } else if (type == MD_BLOCK_TABLE) {
        kerf_table_layout(prose->table, prose->rows, prose->top->width);
        g_clear_pointer(&prose->table, kerf_table_free);
    } else if (type == MD_BLOCK_CODE) {
        g_ptr_array_set_size(prose->text, 0);
        kerf_code_layout(prose->rows, words_inside(prose),
                         (KerfCodeLayout){ .width = prose->top->width });
    }
    flush_text(prose);
    if (prose->top->mark != NULL)
        add_marks(prose, type == MD_BLOCK_QUOTE);
    pop(prose);
    return 0;
}

static int
enter_span(MD_SPANTYPE type, G_GNUC_UNUSED void *detail, void *user_data)
{
    Prose *prose = user_data;
    if (!push(prose))
        return GIVE_UP;
    Frame *frame = prose->top;
    frame->is_span = TRUE;
    if (type == MD_SPAN_EM)
        frame->style |= KERF_ITALIC;
    else if (type == MD_SPAN_STRONG)
        frame->style |= KERF_BOLD;
    else if (type == MD_SPAN_DEL)
        set_role(frame, KERF_STYLE_DETAIL);
    else
        set_role(frame, type == MD_SPAN_CODE ? KERF_STYLE_CODE : KERF_STYLE_LINK);
    /* ncurses cannot strike text out. */
    if (type == MD_SPAN_DEL)
        kerf_line_add(current_line(prose), frame->style, "~~");
    else if (type == MD_SPAN_IMG)
        kerf_line_add(current_line(prose), KERF_STYLE_DETAIL, "image: ");
    return 0;
}

static void
add_decoded(GString *out, MD_TEXTTYPE type, KerfSlice text)
{
    gunichar character = type == MD_TEXT_ENTITY ? kerf_entity_decode(text) : 0;
    if (character != 0)
        g_string_append_unichar(out, character);
    else
        g_string_append_len(out, text.text, text.length);
}

/* A link's words can claim anything, so its address follows unless they are the same. */
static void
add_address(Prose *prose, const MD_ATTRIBUTE *attribute)
{
    g_autoptr(GString) address = g_string_new(NULL);
    for (guint i = 0; attribute->size > 0 && attribute->substr_offsets[i] < attribute->size; i++) {
        const MD_OFFSET *range = &attribute->substr_offsets[i];
        add_decoded(address, attribute->substr_types[i],
                    (KerfSlice){ attribute->text + range[0], range[1] - range[0] });
    }
    const char *shown = address->str + (g_str_has_prefix(address->str, "mailto:") ? 7 : 0);
    if (*shown != '\0' && !g_str_equal(shown, words_inside(prose).text))
        kerf_line_printf(current_line(prose), KERF_STYLE_DETAIL, " (%s)", address->str);
}

static int
leave_span(MD_SPANTYPE type, void *detail, void *user_data)
{
    Prose *prose = user_data;
    if (!prose->top->is_span)
        return GIVE_UP;
    if (type == MD_SPAN_A)
        add_address(prose, &((MD_SPAN_A_DETAIL *)detail)->href);
    else if (type == MD_SPAN_IMG)
        add_address(prose, &((MD_SPAN_IMG_DETAIL *)detail)->src);
    else if (type == MD_SPAN_DEL)
        kerf_line_add(current_line(prose), prose->top->style, "~~");
    pop(prose);
    return 0;
}

static int
add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *user_data)
{
    Prose *prose = user_data;
    gsize start = prose->words->len;
    add_decoded(prose->words, type, (KerfSlice){ text, size });
    /* Models break lines where they mean to, so soft breaks are kept too. */
    if (g_str_equal(prose->words->str + start, "\n"))
        break_line(prose);
    else
        kerf_line_add(current_line(prose), prose->top->style, prose->words->str + start);
    return 0;
}

void
kerf_prose_layout(GPtrArray *lines, const GString *source, KerfProseLayout layout)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_TASKLISTS | MD_FLAG_STRIKETHROUGH |
                 MD_FLAG_PERMISSIVEURLAUTOLINKS,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    Prose prose = { layout, kerf_lines_new(), kerf_lines_new(), .words = g_string_new(NULL) };
    prose.top = prose.frames;
    *prose.top = (Frame){ .style = layout.style, .width = layout.width, .depth = layout.depth };
    if (md_parse(source->str, source->len, &parser, &prose) != 0 || prose.rows->len == 0) {
        g_ptr_array_set_size(prose.rows, 0);
        kerf_lines_wrap_text(prose.rows, layout.style, source->str,
                             (KerfFlow){ .width = layout.width });
    }
    g_ptr_array_extend_and_steal(lines, prose.rows);
    while (prose.top > prose.frames)
        pop(&prose);
    g_clear_pointer(&prose.table, kerf_table_free);
    g_ptr_array_unref(prose.text);
    g_string_free(prose.words, TRUE);
}
