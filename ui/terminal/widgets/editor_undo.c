#include "terminal/widgets/editor_undo.h"

#include <string.h>

enum {
    ROOM = 32 << 20,
    OVERHEAD = 256,    /* of an edit, with its allocations */
    MOST_EDITS = 4096, /* A draft lives as long as its session, and each key is an edit. */
};

static gsize
size_of(const KerfEdit *edit)
{
    return OVERHEAD + strlen(edit->removed) + strlen(edit->inserted);
}

static void
forget_first(KerfUndo *undo, GQueue *queue)
{
    KerfEdit *edit = g_queue_pop_head(queue);
    undo->bytes -= size_of(edit);
    g_free(edit->removed);
    g_free(edit->inserted);
    g_free(edit);
}

static gboolean
first_is_joined(GQueue *queue)
{
    const KerfEdit *first = g_queue_peek_head(queue);
    return first != NULL && first->joined;
}

void
kerf_undo_record(KerfUndo *undo, KerfEdit edit)
{
    while (undo->undone.length > 0)
        forget_first(undo, &undo->undone);
    while (undo->done.length > 0 &&
           (undo->bytes > ROOM || (undo->done.length > MOST_EDITS && !edit.joined))) {
        do
            forget_first(undo, &undo->done);
        while (first_is_joined(&undo->done));
    }
    edit.joined = edit.joined && undo->done.length > 0;
    undo->bytes += size_of(&edit);
    g_queue_push_tail(&undo->done, g_memdup2(&edit, sizeof edit));
}

const KerfEdit *
kerf_undo_back(KerfUndo *undo, gboolean *more)
{
    KerfEdit *edit = g_queue_pop_tail(&undo->done);
    if (edit != NULL)
        g_queue_push_head(&undo->undone, edit);
    *more = edit != NULL && edit->joined;
    return edit;
}

const KerfEdit *
kerf_undo_forward(KerfUndo *undo, gboolean *more)
{
    KerfEdit *edit = g_queue_pop_head(&undo->undone);
    if (edit != NULL)
        g_queue_push_tail(&undo->done, edit);
    *more = first_is_joined(&undo->undone);
    return edit;
}

void
kerf_undo_clear(KerfUndo *undo)
{
    while (undo->done.length + undo->undone.length > 0)
        forget_first(undo, undo->done.length > 0 ? &undo->done : &undo->undone);
}
