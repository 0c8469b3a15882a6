/* The rules on the graph: the root is the runtime's, and exactly one call enters each other clique.
 */
#include "check/checker.h"
#include "data/label.h"

static void check_root(dd_checker *c, const dd_shape *shape)
{
    const dd_profile *p = c->profile;
    dd_where root = {.kind = DD_PD, .row = dd_root(p), .field = FIELD_PS, .ps = shape->ps};
    if (dd_is_defined(p, DD_PS, shape->ps) && !dd_is_root_label(&p->ps[shape->ps].label)) {
        dd_finding *finding = dd_blame(c, DD_BAD_ROOT, root,
                                       "it is the root, but its label is not \"" DD_ROOT_NAME
                                       "\" with arity and mode 0");
        dd_blame_also(c, finding, dd_in_row(DD_PS, shape->ps, FIELD_LABEL_KIND, 0));
    } else if (shape->kinds.count != 1) {
        root.field = FIELD_SLOT_COUNT;
        dd_blame(c, DD_BAD_ROOT, root, "the root has %" PRIu32 " slots; expected 1",
                 shape->kinds.count);
    } else if (p->kinds[shape->kinds.first] != DD_CALLBACK) {
        root.field = FIELD_CALL_KIND;
        dd_blame(c, DD_BAD_ROOT, root, "the root's slot is a %s call; expected a callback",
                 dd_call_kind_name(p->kinds[shape->kinds.first]));
    }
}

static void blame_calls_to_root(dd_checker *c)
{
    const dd_calls_seen calls = c->evidence->to_root;
    for (uint32_t i = 0; i < calls.count; i++) {
        c->broken_calls++;
        dd_blame_also(c,
                      dd_blame(c, DD_ROOT_CALLED, dd_at_call(&calls.items[i], FIELD_CALLEE),
                               "nothing may call its callee, which is the root"),
                      dd_in_header(FIELD_ROOT, 0));
    }
}

/* By a clique's head: a CSD that enters the clique and is none of the further calls. */
static uint32_t *find_first_calls(const dd_checker *c, const dd_cliques *cliques)
{
    const dd_profile *p = c->profile;
    uint32_t *first = dd_alloc(c->log->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *first);
    for (uint32_t i = 0; i < cliques->further_calls.count; i++) {
        p->marks[DD_CSD][cliques->further_calls.items[i]] |= DD_REPORTED;
    }
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const uint32_t head = cliques->head[dd_callee_at(p, i)];
            if (head != cliques->head[pd] &&
                !dd_is_marked(p, DD_CSD, p->entries[i].csd, DD_REPORTED)) {
                first[head] = p->entries[i].csd;
            }
        }
    }
    return first;
}

static void blame_further_calls(dd_checker *c, const dd_cliques *cliques)
{
    uint32_t *first = find_first_calls(c, cliques);
    for (uint32_t i = 0; i < cliques->further_calls.count; i++) {
        const uint32_t csd = cliques->further_calls.items[i];
        const uint32_t callee = c->profile->callee[csd];
        uint32_t *other = &first[cliques->head[callee]];
        dd_finding *finding =
            *other != 0
                ? dd_blame(c, DD_CLIQUE_ENTRIES, dd_in_row(DD_CSD, csd, FIELD_CALLEE, 0), "%s", "")
                : NULL;
        if (finding != NULL) {
            dd_amend(finding,
                     "it enters the clique of proc dynamic %" PRIu64
                     " from outside, which only one call may; so does call site dynamic %" PRIu64,
                     dd_id_of(c->reading, DD_PD, callee), dd_id_of(c->reading, DD_CSD, *other));
            dd_blame_also(c, finding, dd_in_row(DD_CSD, *other, FIELD_CALLEE, 0));
        }
        *other = 0;
    }
    dd_free(first);
}

/* This spares dd_tally_up a second search for the cliques. */
static void note_heads(dd_task *task, dd_profile *p, const uint32_t *heads)
{
    p->is_head = dd_grow(task, p->is_head, (size_t)dd_last(p, DD_PD) + 1, sizeof *p->is_head);
    for (uint32_t pd = 0; pd <= dd_last(p, DD_PD); pd++) {
        p->is_head[pd] = heads[pd] == pd;
    }
}

/* A broken call, which has been reported, can cut off one part and split any clique. */
static void check_cliques(dd_checker *c, const dd_cliques *cliques)
{
    const bool ids_are_sound = c->log->kept[DD_BAD_ID] + c->log->kept[DD_DUPLICATE_ID] == 0;
    if (c->broken_calls == 0 && ids_are_sound && cliques->further_calls.count > 0) {
        blame_further_calls(c, cliques);
    }
    for (uint32_t i = 0; cliques->unentered.count > c->broken_calls && i < cliques->unentered.count;
         i++) {
        const uint32_t pd = cliques->unentered.items[i];
        if (!c->loss_explained && !dd_is_marked(c->profile, DD_PD, pd, DD_SPARE)) {
            dd_blame(c, DD_UNREACHABLE, dd_in_row(DD_PD, pd, FIELD_ID, 0),
                     "no chain of calls leads to it from the root");
        }
    }
}

/* The walker's events are used only if they show no fault of the cliques (see validate.c). */
void dd_check_graph(dd_checker *checker)
{
    dd_checker *c = checker;
    const uint32_t root = dd_root(c->profile);
    if (c->is_from_store && !dd_is_defined(c->profile, DD_PD, root)) {
        if (c->reading == NULL || !c->reading->totals_lost) {
            dd_blame_dangling(c, dd_in_header(FIELD_ROOT, 0), DD_PD, root);
        }
        return;
    }
    if (c->evidence->root_shape != 0) {
        check_root(c, &c->profile->shapes[c->evidence->root_shape]);
    }
    blame_calls_to_root(c);
    if (c->is_from_store) {
        check_cliques(c, &c->evidence->cliques);
    }
    if (c->profile->has_numbers) {
        note_heads(c->log->task, c->profile, c->evidence->cliques.head);
    }
}
