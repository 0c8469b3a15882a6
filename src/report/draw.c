/* Draws a file, whether it is valid or damaged. */
#include "deepdata/graph_notes.h"
#include "report/any_file.h"
#include "report/find.h"
#include "report/names.h"
#include "report/picture.h"

static dd_graph_notes draw_profile(dd_task *task, const dd_any_file *file,
                                   const dd_graph_query *query, dd_sink sink)
{
    const dd_profile *profile = file->reading.profile;
    dd_graph_notes notes = {.has_graph = true};
    dd_find_caveats(profile, &notes.caveats);
    const dd_resolution root =
        query->root != NULL
            ? dd_resolve_name(task, profile, query->root)
            : (dd_resolution){.naming = DD_NAMES_ONE, .names = dd_frame_names(task, profile)};
    const dd_tree tree = dd_build_tree(task, profile);
    notes.whole = tree.subtrees[dd_root(profile)].total.of[query->metric];
    notes.drawn = root.naming == DD_NAMES_ONE || root.naming == DD_NAMES_FAMILY;
    if (notes.drawn) {
        dd_picture picture = dd_choose_picture(&tree, root.is_named, file->at_fault, query);
        picture.names = root.names;
        picture.caveats = notes.caveats;
        dd_output out = {.task = task, .sink = sink};
        (query->as_tree ? dd_append_tree : dd_append_dot)(&out, &picture);
        dd_flush(&out);
    } else if (query->notes != NULL) {
        notes.candidates = dd_list_candidates(task, profile, root);
    }
    return notes;
}

dd_status dd_draw_file(dd_finding_log *log, const dd_any_file *file, const dd_graph_query *query,
                       dd_sink sink, dd_findings *findings)
{
    dd_task *task = log->task;
    const dd_status verdict = dd_hand_over(log, findings);
    if (!file->has_graph) {
        return verdict;
    }
    const dd_graph_notes notes = draw_profile(task, file, query, sink);
    if (query->notes != NULL) {
        *query->notes = notes;
    }
    return verdict == DD_OK && !notes.drawn ? DD_NOT_FOUND : verdict;
}
