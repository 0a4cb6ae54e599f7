#include "pieces.h"

#include "pattern.h"
#include "syntax/runs.h"

/* The start of the last node at the top that the cut at `length` has left whole, or 0. A cut in a
 * string or comment makes nonsense of all that follows its error. */
static gsize
last_boundary(const TSTree *tree, gsize length)
{
    TSNode root = ts_tree_root_node(tree);
    gboolean loose = g_str_equal(ts_node_type(root), "ERROR");
    g_autoptr(GArray) nodes = syntax_node_children(root);
    gsize boundary = 0;
    for (guint i = 0; i < nodes->len; i++) {
        TSNode node = g_array_index(nodes, TSNode, i);
        if (i > 0 && ts_node_start_point(node).column == 0)
            boundary = ts_node_start_byte(node);
        if ((loose && !ts_node_is_named(node)) ||
            (ts_node_has_error(node) && ts_node_end_byte(node) > length / 2))
            break;
    }
    return boundary;
}

gboolean
syntax_piece_parse(SyntaxPiece *piece, const TSLanguage *language, const char *text, gsize length,
                   const KerfSyntaxBudget *budget, GError **error)
{
    gsize cut = kerf_syntax_parsable_length(text, length);
    if (cut < length) {
        g_autoptr(GArray) no_runs = g_array_new(FALSE, FALSE, sizeof(KerfSyntaxRun));
        cut = kerf_runs_find_seam(no_runs, text, cut / 4 * 3, cut);
    }
    *piece = (SyntaxPiece){ kerf_syntax_parse(language, text, cut, budget, error), cut, FALSE };
    if (piece->tree != NULL && cut < length) {
        gsize boundary = last_boundary(piece->tree, cut);
        piece->ragged = boundary == 0;
        piece->length = boundary > 0 ? boundary : cut;
    }
    return piece->tree != NULL;
}
