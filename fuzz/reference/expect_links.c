/* The findings under "Ids" and "The graph" in spec/rules.md, less their echoes. */
#include "expect.h"

/* Where the records are exactly 1 to n, it is the header that is wrong. */
static void expect_of_size(ref_survey *s, uint8_t tag)
{
    ref_table *t = &s->tables[tag];
    bool header_is_wrong = t->size != t->distinct && t->distinct == t->highest;
    for (size_t i = 0; i < t->missing.count; i++) {
        header_is_wrong &= t->missing.items[i] > t->size;
    }
    if (header_is_wrong && t->size != UINT64_MAX) {
        ref_expect(s->all, "table-size", t->size_field->place, "claims %" PRIu64 " %s%s|has %zu",
                   t->size, ref_tag_names[tag], ref_plural(t->size), t->distinct);
        t->size = t->distinct;
    }
}

/* Returns null if the id is within its table. */
static ref_finding *expect_if_bad_id(ref_survey *s, const ref_node *node, const ref_field *field,
                                     uint8_t tag)
{
    const ref_table *t = &s->tables[tag];
    if (field->value >= 1 && field->value <= t->size) {
        return NULL;
    }
    ref_finding *f = REF_BLAME(s, "bad-id", node, field, "the %s is %s %" PRIu64, field->name,
                               ref_tag_names[tag], field->value);
    f->group = NULL;
    f->may_be_counted = true;
    if (field->value == 0) {
        ref_add_words(f, "|count from 1");
    } else {
        ref_add_words(f, "|size is %" PRIu64, t->size);
        ref_relate(f, t->size_field->place);
    }
    return f;
}

static size_t missing_pss_that_ran(const ref_survey *s)
{
    const ref_numbers missing = s->tables[TAG_PS].missing;
    size_t count = 0;
    for (size_t i = 0; i < missing.count; i++) {
        bool ran = false;
        for (size_t pd = 0; pd < s->p->pd_count; pd++) {
            ran |= s->p->pds[pd].ps == missing.items[i];
        }
        count += ran;
    }
    return count;
}

/* For a reference that leads to no record. A missing id is reported once, and missing PSs together.
 */
static void expect_dangling(ref_survey *s, const ref_node *node, const ref_field *field)
{
    const uint8_t tag = ref_table_named_by(node, field);
    ref_finding *f = expect_if_bad_id(s, node, field, tag);
    if (f != NULL) {
        return;
    }
    const char *code = tag == TAG_PS ? "unwritten-procs" : "undefined-id";
    const bool is_repeat = tag == TAG_PS
                               ? ref_has_expected(s, code)
                               : ref_note_again(s, &s->tables[tag].reported, field->value);
    f = REF_BLAME(s, code, node, field, "%s %" PRIu64 " is named here", ref_tag_names[tag],
                  field->value);
    f->certainty = is_repeat ? REF_INSTEAD : REF_SURE;
    f->may_be_counted = true;
    if (tag == TAG_PS) {
        const size_t count = s->tables[TAG_PS].missing.count;
        ref_add_words(f, "|%zu procedure%s missing|which %zu ran", count,
                      count == 1 ? " is" : "s are", missing_pss_that_ran(s));
    }
}

static void expect_of_list(ref_survey *s, const ref_node *node, uint8_t tag)
{
    for (const ref_field *field = node->fields; field < node->fields_end; field++) {
        if (ref_table_named_by(node, field) != tag) {
            continue;
        }
        const ref_node *item = ref_find_node(s, tag, field->value);
        s->broken_calls += tag == TAG_CSD && (item == NULL || item->listing != field);
        if (item == NULL && !node->is_spare) {
            expect_dangling(s, node, field);
        } else if (!node->is_spare && item->listing != field) {
            ref_relate(REF_BLAME(s, tag == TAG_CSD ? "shared-csd" : "shared-css", node, field,
                                 "%s %" PRIu64 " is already listed by %s %" PRIu64,
                                 ref_tag_names[tag], item->id, ref_tag_names[node->tag],
                                 item->owner->id),
                       item->listing->place);
        }
    }
}

/* One wrong static is shown once, and perhaps under just one of the codes that it draws. */
static void blame_static_too(const ref_survey *s, ref_finding *finding, const ref_node *node,
                             const char *field)
{
    ref_relate(finding, ref_field_of(node, field, 0)->place);
    finding->group = node;
    for (ref_finding *f = s->all->first; f != NULL; f = f->next) {
        if (f->group == node && f->tag != node->tag && !ref_is(f->code, finding->code)) {
            f->may_be_counted = finding->may_be_counted = true;
        }
    }
}

static bool counts_agree(ref_survey *s, const ref_node *pd, const char *code, const char *field,
                         const char *items, const char *due_items)
{
    const uint64_t found = ref_field_of(pd, field, 0)->value;
    const uint64_t due = ref_field_of(pd->target, field, 0)->value;
    if (found != due) {
        blame_static_too(s,
                         REF_BLAME(s, code, pd, ref_field_of(pd, field, 0),
                                   "has %" PRIu64 " %s%s|has %" PRIu64 " %s%s", found, items,
                                   ref_plural(found), due, due_items, ref_plural(due)),
                         pd->target, field);
    }
    return found == due;
}

static const ref_node *site_of(const ref_survey *s, const ref_node *pd, size_t slot)
{
    return ref_find_node(s, TAG_CSS, pd->target->ps->csss.items[slot]);
}

static bool kinds_agree(ref_survey *s, const ref_node *pd)
{
    for (size_t slot = 0; slot < pd->pd->slot_count; slot++) {
        const ref_node *site = site_of(s, pd, slot);
        const uint8_t kind = pd->pd->slots[slot].kind;
        if (site != NULL && site->css->kind != kind) {
            blame_static_too(
                s,
                REF_BLAME(s, "slot-kind-mismatch", pd, ref_field_of(pd, "kind of call", slot),
                          "slot %zu is a %s call|site %" PRIu64 " is a %s call", slot,
                          ref_call_names[kind], site->id, ref_call_names[site->css->kind]),
                site, "kind of call");
            return false;
        }
    }
    return true;
}

static void expect_of_callee(ref_survey *s, const ref_node *site, const ref_node *call)
{
    const uint64_t due = site->css->callee;
    const uint64_t found = call->target != NULL ? call->target->pd->ps : 0;
    if (due == 0 || found == 0 || due == found) {
        return;
    }
    s->broken_calls++;
    if (due <= s->tables[TAG_PS].size && found <= s->tables[TAG_PS].size) {
        ref_finding *f = REF_BLAME(s, "callee-mismatch", call, ref_field_of(call, "callee", 0),
                                   "proc dynamic %" PRIu64 "|site %" PRIu64 " calls ",
                                   call->csd->callee, site->id);
        if (site->target != NULL) {
            ref_add_words(f, "%s", ref_label_excerpt(&site->target->ps->label).text);
        } else {
            ref_add_words(f, "proc static %" PRIu64, due);
        }
        blame_static_too(s, f, site, "callee");
    }
}

static void expect_of_callees(ref_survey *s, const ref_node *pd)
{
    size_t entry = 0;
    for (size_t slot = 0; slot < pd->pd->slot_count; slot++) {
        const ref_numbers csds = pd->pd->slots[slot].csds;
        const ref_node *site = site_of(s, pd, slot);
        const ref_node *call = csds.count > 0 ? ref_find_node(s, TAG_CSD, csds.items[0]) : NULL;
        if (site != NULL && call != NULL &&
            call->listing == ref_field_of(pd, "slot entry", entry)) {
            expect_of_callee(s, site, call);
        }
        entry += csds.count;
    }
}

/* Of the PDs that name one missing PS, some may be passed over. */
static void expect_missing_ps(ref_survey *s, const ref_node *pd)
{
    expect_dangling(s, pd, ref_field_of(pd, "procedure", 0));
    if (pd->pd->ps > s->tables[TAG_PS].size &&
        ref_note_again(s, &s->tables[TAG_PS].reported, pd->pd->ps)) {
        s->all->first->certainty = REF_PERHAPS;
    }
    for (size_t slot = 0; slot < pd->pd->slot_count && pd->pd->ps == 0; slot++) {
        s->broken_calls += pd->pd->slots[slot].csds.count;
    }
}

static void expect_of_shape(ref_survey *s, const ref_node *pd)
{
    if (pd->target == NULL) {
        expect_missing_ps(s, pd);
    } else if (counts_agree(s, pd, "slot-count-mismatch", "number of call sites", "slot",
                            "call site") &&
               (s->p->coverage != COVERAGE_DYNAMIC ||
                counts_agree(s, pd, "coverage-count-mismatch", "number of coverage points",
                             "coverage count", "coverage point")) &&
               kinds_agree(s, pd)) {
        expect_of_callees(s, pd);
    }
}

/* For a CSD or a CSS. */
static void expect_of_call(ref_survey *s, const ref_node *node)
{
    const bool is_csd = node->tag == TAG_CSD;
    const uint8_t owner = is_csd ? TAG_PD : TAG_PS;
    if (node->target == NULL && (is_csd || node->css->kind == CALL_NORMAL)) {
        s->broken_calls += is_csd;
        expect_dangling(s, node, ref_field_of(node, "callee", 0));
    } else if (is_csd && node->target == s->header.target) {
        s->broken_calls++;
        ref_relate(REF_BLAME(s, "root-called", node, ref_field_of(node, "callee", 0), "the root"),
                   ref_field_of(&s->header, "root", 0)->place);
    }
    s->broken_calls += is_csd && node->owner == NULL;
    if (node->owner == NULL && !node->is_spare && node->id <= s->tables[node->tag].size &&
        s->tables[owner].distinct >= s->tables[owner].size) {
        REF_BLAME(s, is_csd ? "unowned-csd" : "unowned-css", node, ref_field_of(node, "id", 0),
                  "no %s lists it", ref_tag_names[owner]);
    }
}

static ref_string bytes_of(const ref_survey *s, const ref_node *node)
{
    const size_t start = node->fields->place.offset;
    const ref_place last = node->fields_end[-1].place;
    return (ref_string){s->file.bytes + start, last.offset + last.size - start};
}

static void expect_of_node(ref_survey *s, const ref_node *node)
{
    const ref_field *id = ref_field_of(node, "id", 0);
    if (expect_if_bad_id(s, node, id, node->tag) == NULL && node->is_spare) {
        const ref_node *first = ref_find_node(s, node->tag, node->id);
        ref_relate(REF_BLAME(s, "duplicate-id", node, id, "%s",
                             ref_same_string(bytes_of(s, first), bytes_of(s, node))
                                 ? "repeats"
                                 : "another record"),
                   ref_field_of(first, "id", 0)->place);
    }
    if (node->tag == TAG_PD && !node->is_spare) {
        expect_of_shape(s, node);
    }
    if (node->tag == TAG_PD || node->tag == TAG_PS) {
        expect_of_list(s, node, node->tag == TAG_PD ? TAG_CSD : TAG_CSS);
    } else {
        expect_of_call(s, node);
    }
}

/* An id that nothing mentions is missed only if all else is in order. */
static void expect_if_incomplete(ref_survey *s, uint8_t tag)
{
    const ref_table *t = &s->tables[tag];
    if (t->distinct < t->size && s->all->first == NULL) {
        size_t first = 1;
        while (ref_find_node(s, tag, first) != NULL) {
            first++;
        }
        ref_expect(s->all, "undefined-id", t->size_field->place,
                   "claims %" PRIu64 " %ss|only %zu|is %zu", t->size, ref_tag_names[tag],
                   t->distinct, first);
    }
}

static void expect_of_root(ref_survey *s, const ref_node *root)
{
    const ref_pd *pd = root->pd;
    if (root->target != NULL && !ref_is_root_label(&root->target->ps->label)) {
        ref_relate(REF_BLAME(s, "bad-root", root, ref_field_of(root, "procedure", 0), "label"),
                   ref_field_of(root->target, "kind of label", 0)->place);
    } else if (pd->slot_count != 1) {
        REF_BLAME(s, "bad-root", root, ref_field_of(root, "number of call sites", 0),
                  "has %zu slots", pd->slot_count);
    } else if (pd->slots[0].kind != CALL_CALLBACK) {
        REF_BLAME(s, "bad-root", root, ref_field_of(root, "kind of call", 0), "is a %s call",
                  ref_call_names[pd->slots[0].kind]);
    }
}

bool ref_expect_of_profile(ref_findings *all, ref_string file)
{
    ref_survey s = ref_survey_of(all, file);
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        expect_of_size(&s, tag);
    }
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        for (size_t i = 0; i < s.tables[tag].count; i++) {
            expect_of_node(&s, &s.tables[tag].items[i]);
        }
    }
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        expect_if_incomplete(&s, tag);
    }
    if (s.header.target != NULL) {
        expect_of_root(&s, s.header.target);
        ref_expect_of_cliques(&s, s.header.target);
    } else {
        expect_dangling(&s, &s.header, ref_field_of(&s.header, "root", 0));
    }
    if (s.tables[TAG_PD].distinct < s.tables[TAG_PD].count) {
        ref_leave_open(&s, "callee-mismatch");
        ref_leave_open(&s, "unreachable");
    }
    ref_expect_of_records(&s);
    return !s.has_stray_id ||
           !(ref_has_expected(&s, "shared-csd") || ref_has_expected(&s, "shared-css"));
}
