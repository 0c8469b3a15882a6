/* Follows the references of a profile whose ids may break any rule. */
#include <stdlib.h>

#include "expect.h"

const char *const ref_tag_names[] = {"header", "call site static", "call site dynamic",
                                     "proc static", "proc dynamic"};
const char *const ref_call_names[] = {"normal", "special", "higher-order", "method", "callback"};

const ref_field *ref_field_of(const ref_node *node, const char *name, size_t nth)
{
    for (const ref_field *field = node->fields; field < node->fields_end; field++) {
        if (ref_is(field->name, name) && nth-- == 0) {
            return field;
        }
    }
    abort();
}

ref_node *ref_find_node(const ref_survey *s, uint8_t tag, uint64_t id)
{
    const ref_table *table = &s->tables[tag];
    for (size_t i = id < table->distinct ? (size_t)id : table->distinct; i-- > 0;) {
        if (table->items[i].id == id) {
            return &table->items[i];
        }
    }
    return NULL;
}

uint8_t ref_table_named_by(const ref_node *node, const ref_field *field)
{
    static const struct {
        const char *field;
        uint8_t from, to;
    } references[] = {{"root", TAG_END, TAG_PD},     {"callee", TAG_CSS, TAG_PS},
                      {"callee", TAG_CSD, TAG_PD},   {"call site", TAG_PS, TAG_CSS},
                      {"procedure", TAG_PD, TAG_PS}, {"slot entry", TAG_PD, TAG_CSD}};
    for (size_t i = 0; i < sizeof references / sizeof *references; i++) {
        if (references[i].from == node->tag && ref_is(references[i].field, field->name)) {
            return references[i].to;
        }
    }
    return TAG_END;
}

const ref_label *ref_procedure_of(const ref_node *node)
{
    while (node != NULL && node->tag != TAG_PS) {
        node = node->tag == TAG_CSS ? node->owner : node->target;
    }
    return node != NULL ? &node->ps->label : NULL;
}

ref_finding *ref_name_node(ref_finding *finding, const ref_node *node)
{
    static const char *const relations[] = {"", "in ", "to ", "", ""};
    if (node->tag == TAG_END) {
        return finding;
    }
    finding->tag = node->tag;
    finding->id = node->id;
    finding->group = node;
    if (ref_procedure_of(node) != NULL) {
        ref_set_procedure(finding, ref_procedure_of(node));
        ref_lead_words(finding, "%s %" PRIu64 " (%s%s): ", ref_tag_names[node->tag], node->id,
                       relations[node->tag], finding->procedure);
    } else {
        ref_lead_words(finding, "%s %" PRIu64 ": ", ref_tag_names[node->tag], node->id);
    }
    return finding;
}

void ref_leave_open(ref_survey *s, const char *code)
{
    s->all->unjudged[s->all->unjudged_count++] = code;
}

bool ref_has_expected(const ref_survey *s, const char *code)
{
    const ref_finding *finding = s->all->first;
    while (finding != NULL && !ref_is(finding->code, code)) {
        finding = finding->next;
    }
    return finding != NULL;
}

static ref_node node_for(const ref_profile *p, ref_record r)
{
    return (ref_node){.tag = r.tag,
                      .id = p->fields[r.first_field + 1].value,
                      .fields = p->fields + r.first_field,
                      .fields_end = p->fields + r.end_field,
                      .css = r.tag == TAG_CSS ? &p->csss[r.index] : NULL,
                      .csd = r.tag == TAG_CSD ? &p->csds[r.index] : NULL,
                      .ps = r.tag == TAG_PS ? &p->pss[r.index] : NULL,
                      .pd = r.tag == TAG_PD ? &p->pds[r.index] : NULL};
}

static int compare_nodes(const void *left, const void *right)
{
    const ref_node *a = left;
    const ref_node *b = right;
    if (a->is_spare != b->is_spare) {
        return a->is_spare ? 1 : -1;
    }
    if (!a->is_spare && a->id != b->id) {
        return a->id > b->id ? 1 : -1;
    }
    return (a->fields > b->fields) - (a->fields < b->fields);
}

static void note_id(ref_survey *s, uint8_t tag, uint64_t id)
{
    s->has_stray_id |= id > s->tables[tag].size || id > s->file.size / 4;
}

static void fill_table(ref_survey *s, uint8_t tag)
{
    static const size_t position_of_size[] = {0, 1, 0, 3, 2};
    ref_table *t = &s->tables[tag];
    t->size_field = ref_field_of(&s->header, "table size", position_of_size[tag]);
    t->size = t->size_field->value;
    t->items = reference_allocate(s->p, s->p->record_count, sizeof *t->items);
    for (size_t i = 0; i < s->p->record_count; i++) {
        if (s->p->records[i].tag == tag) {
            t->items[t->count++] = node_for(s->p, s->p->records[i]);
        }
    }
    qsort(t->items, t->count, sizeof *t->items, compare_nodes);
    for (ref_node *node = t->items; node < t->items + t->count; node++) {
        node->is_spare = node->id == t->highest;
        t->distinct += !node->is_spare;
        t->highest = node->id;
        note_id(s, tag, node->id);
    }
    qsort(t->items, t->count, sizeof *t->items, compare_nodes);
}

bool ref_note_again(ref_survey *s, ref_numbers *set, uint64_t id)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i] == id) {
            return true;
        }
    }
    set->items = reference_grow(s->p, set->items, set->count, sizeof id);
    set->items[set->count++] = id;
    return false;
}

static void follow_references(ref_survey *s, ref_node *node)
{
    bool higher_order = false;
    for (const ref_field *field = node->fields; field < node->fields_end; field++) {
        if (node->tag == TAG_PD && ref_is(field->name, "kind of call")) {
            higher_order = field->value == CALL_HIGHER_ORDER;
        }
        const uint8_t tag = ref_table_named_by(node, field);
        if (tag == TAG_END || field->value == 0) {
            continue;
        }
        note_id(s, tag, field->value);
        ref_node *other = ref_find_node(s, tag, field->value);
        if (other == NULL) {
            ref_note_again(s, &s->tables[tag].missing, field->value);
        } else if (tag == TAG_PS || tag == TAG_PD) {
            node->target = other;
        } else {
            other->in_higher_order |= higher_order;
            other->listing = other->owner == NULL ? field : other->listing;
            other->owner = other->owner == NULL ? node : other->owner;
        }
    }
}

ref_survey ref_survey_of(ref_findings *all, ref_string file)
{
    ref_survey s = {.all = all, .p = all->profile, .file = file};
    s.header = node_for(s.p, s.p->records[0]);
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        fill_table(&s, tag);
    }
    follow_references(&s, &s.header);
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        for (size_t i = 0; i < s.tables[tag].count; i++) {
            follow_references(&s, &s.tables[tag].items[i]);
        }
    }
    return s;
}
