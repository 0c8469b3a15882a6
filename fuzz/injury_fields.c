/* Injuries to one field of one record, or of the header. */
#include "hook_search.h"
#include "injury_case.h"

#define TOO_LARGE (UINT64_C(1) << 32)

static size_t offset_of(const injury_case *c, ref_string text)
{
    return (size_t)(text.bytes - c->truth.bytes.data);
}

/* An id beyond the end of every table. */
static uint64_t draw_unused_id(injury_case *c)
{
    return c->truth.model.starts.count + 10 + draw(c, draw(c, 2) == 0 ? 100 : 100000);
}

static void require_mended(injury_case *c, dd_outcome outcome, dd_code code, size_t offset)
{
    mend(c, NULL);
    require_due(c, outcome, code, offset);
}

static void require_relinked(injury_case *c, const record *r)
{
    mend(c, NULL);
    require_due_bytes(c, DD_MEASUREMENTS_INTACT);
    const dd_action action = action_with(c, "by its place");
    REQUIRE(action.count == 1 && action.offset == r->start);
}

static bool is_confirmed_first_call(const record *r)
{
    return is_confirmed_call(r) && r[1].pd != NULL;
}

static void change_call_id(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_first_call);
    const uint64_t id = draw(c, 2) == 0 ? draw_unused_id(c) : draw(c, c->truth.model.csd_count);
    const record *other = id <= c->truth.model.csd_count ? c->truth.by_id[TAG_CSD][id] : NULL;
    if (other == NULL || (other != r && other != r - 1 && is_confirmed_call(other))) {
        set_number(&c->injured, r->start, AT_ID, id);
        mend(c, NULL);
        require_due_bytes(c, DD_MEASUREMENTS_INTACT);
    }
}

static void change_context_id(injury_case *c)
{
    const record *r = draw_record(c, is_context);
    const record *other = draw_record(c, is_context);
    const bool repeats =
        other->id + 2 < r->id && other->target != r->target && is_confirmed_call(r - 1);
    set_number(&c->injured, r->start, AT_ID, repeats ? other->id : draw_unused_id(c));
    require_relinked(c, r - 1);
}

static void change_first_callee(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_first_call);
    const uint64_t id = draw(c, 2) == 0 ? draw_unused_id(c) : draw(c, c->truth.model.pd_count);
    set_number(&c->injured, r->start, AT_TARGET, id);
    if (!reference_check(c->injured.data, c->injured.size).valid) {
        require_relinked(c, r);
    }
}

static bool is_later_call(const record *r)
{
    return is_confirmed_call(r) && r[1].csd != NULL;
}

static void change_later_callee(injury_case *c)
{
    record *r = draw_record(c, is_later_call);
    if (r == NULL || r->target != r->parent) {
        return; /* Only a call from a context to itself holds no clique together. */
    }
    set_number(&c->injured, r->start, AT_TARGET, 1);
    r->at_edge = true;
    mend(c, NULL);
    const bool is_normal = r->parent->pd->slots[r->slot].kind == CALL_NORMAL;
    REQUIRE(action_with(c, is_normal ? "cannot have led" : "call to the root").offset == r->start);
    if (!is_normal) {
        audit_calls(c);
    }
}

/* The position of a slot's kind among the numbers of its PD. */
static size_t slot_position(const injury_case *c, const ref_pd *pd, size_t slot)
{
    size_t nth = AT_SLOT_COUNT + 1;
    nth += c->truth.model.coverage == COVERAGE_DYNAMIC ? 1 + pd->coverage_counts.count : 0;
    for (size_t i = 0; i < slot; i++) {
        nth += 2 + (pd->slots[i].kind == CALL_NORMAL ? 0 : pd->slots[i].csds.count);
    }
    return nth;
}

static void change_slot_entry(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_first_call);
    const ref_pd *pd = r->parent->pd;
    const size_t nth =
        slot_position(c, pd, r->slot) + 1 + (size_t)(r->id - pd->slots[r->slot].csds.items[0]);
    const uint64_t id = draw(c, 2) == 0 ? draw_unused_id(c) : 1 + draw(c, c->truth.model.csd_count);
    if (id == r->id ||
        (id <= c->truth.model.csd_count && c->truth.by_id[TAG_CSD][id]->parent == r->parent)) {
        return;
    }
    set_number(&c->injured, r->parent->start, nth, id);
    mend(c, NULL);
    require_due_bytes(c, DD_MEASUREMENTS_INTACT);
}

static bool is_called_normally(const record *r)
{
    return is_context(r) && r[-1].parent->pd->slots[r[-1].slot].kind == CALL_NORMAL;
}

static bool is_procedure(const record *r)
{
    return r->ps != NULL && r->id > 1;
}

static bool is_list_call(const record *r)
{
    return is_confirmed_call(r) && is_called_normally(r->parent) &&
           r->parent->pd->slots[r->slot].kind != CALL_NORMAL;
}

static void change_slot_kind(injury_case *c)
{
    const record *r = draw_record(c, is_list_call);
    if (r != NULL) {
        const ref_pd *pd = r->parent->pd;
        set_number(&c->injured, r->parent->start, slot_position(c, pd, r->slot),
                   pd->slots[r->slot].kind % 4U + 1);
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_SLOT_COUNT_MISMATCH, r->parent->start);
    }
}

static bool is_called_again(const injury_case *c, const record *context)
{
    bool again = false;
    for (const record *r = context; r < c->truth.statics; r++) {
        again |= r->target == context;
    }
    return again;
}

/* Whether a call of the context leads where the same slot of another procedure would. */
static bool has_call_that_fits(const injury_case *c, const record *context, const record *ps)
{
    bool fits = false;
    for (const record *r = context; r < c->truth.statics; r++) {
        fits |= r->parent == context && r->slot < ps->ps->csss.count &&
                ps[1 + r->slot].target == r->target->target;
    }
    return fits;
}

/* A normal call site wins against a PS of another shape. Without one, nothing names the context. */
static void change_procedure_of_context(injury_case *c)
{
    record *r = draw_record(c, is_context);
    const record *other = draw_record(c, is_procedure);
    if (other->ps->csss.count == r->pd->slot_count || !is_confirmed_call(r - 1) ||
        is_called_again(c, r) || has_call_that_fits(c, r, other)) {
        return;
    }
    set_number(&c->injured, r->start, AT_TARGET, other->id);
    r->at_edge = true;
    mend(c, NULL);
    if (is_called_normally(r)) {
        require_due(c, DD_MEASUREMENTS_INTACT, DD_CALLEE_MISMATCH, r->start);
    } else {
        audit_calls(c);
    }
}

static bool is_site(const record *r)
{
    return r->css != NULL && r->id > 1;
}

static void change_site_id(injury_case *c)
{
    const record *r = draw_record(c, is_site);
    set_number(&c->injured, r->start, AT_ID,
               draw(c, 2) == 0 ? draw_unused_id(c) : draw(c, (size_t)r->id - 1));
    mend(c, NULL);
    require_due_bytes(c, DD_MEASUREMENTS_INTACT);
    REQUIRE(action_with(c, "by its place").count == 1);
}

/* Then a call site vouches for the name of each of its contexts. */
static bool is_only_called_normally(const injury_case *c, const record *ps)
{
    bool normally = true;
    for (const record *r = c->truth.records; r < c->truth.statics; r++) {
        normally &= r->target != ps || is_called_normally(r);
    }
    return normally;
}

static void change_site_callee(injury_case *c)
{
    const record *r = draw_record(c, is_called_normally);
    const record *other = draw_record(c, is_procedure);
    if (r != NULL && other->ps->csss.count != r->pd->slot_count &&
        is_only_called_normally(c, r[-1].parent->target)) {
        const record *site = r[-1].parent->target + 1 + r[-1].slot;
        set_number(&c->injured, site->start, AT_CSS_CALLEE, other->id);
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_CALLEE_MISMATCH, site->start);
    }
}

/* Of two procedures with one id, the one that its contexts fit keeps it. */
static void change_procedure_id(injury_case *c)
{
    record *r = draw_record(c, is_procedure);
    const record *other = draw_record(c, is_procedure);
    if (r->ps->csss.count != other->ps->csss.count && has_run(&c->truth, other)) {
        set_number(&c->injured, r->start, AT_ID, other->id);
        r->lost = r->at_edge = true;
        mend(c, NULL);
        audit_calls(c);
    }
}

/* The name of a catch or a closure excuses the counts of its calls. */
static bool is_ordinary_procedure(const record *r)
{
    return is_procedure(r) && r->ps->label.kind != LABEL_COMPILER_MADE &&
           r->ps->label.module.bytes[0] != 'b' && r->ps->label.module.bytes[0] != 'e';
}

static bool has_only_exits(const record *r)
{
    return is_confirmed_call(r) && r->csd->counters[EXITS] == r->csd->counters[CALL_SEQS] &&
           r->csd->counters[REDOS] == 0 && r->csd->counters[EXITS] > 1 &&
           r->csd->counters[EXITS] % 0x80 < 0x70 && is_ordinary_procedure(r->target->target);
}

/* The header's sum tells whether call_seqs or the exits are wrong, unless both are. */
static void change_counts(injury_case *c)
{
    record *r = draw_record(c, has_only_exits);
    if (r == NULL) {
        return;
    }
    const size_t wrong = draw(c, 3);
    ref_csd csd = *r->csd;
    csd.counters[CALL_SEQS] += wrong == 1 ? 1 + draw(c, 4) : 0;
    csd.counters[CALL_SEQS] -= wrong == 2;
    csd.counters[EXITS] += wrong != 1 ? 5 + draw(c, 4) : 0;
    set_counters(&c->injured, r, csd.counters);
    if (wrong < 2) {
        require_mended(c, wrong == 1 ? DD_RESTORED : DD_MEASUREMENTS_INTACT, DD_CALLS_MISMATCH,
                       r->start);
        return;
    }
    r->lost = r->at_edge = true;
    mend(c, NULL);
    REQUIRE(action_with(c, "contradict each other").offset == r->start);
    audit_calls(c);
}

static bool is_call_to_catch(const record *r)
{
    return is_call(r) && r->csd->counters[REDOS] > 0 && r->csd->counters[CALL_SEQS] > 0 &&
           !is_confirmed_call(r) && r->target->target->ps->label.module.bytes[0] == 'e';
}

/* The counts of its calls show that a catch's label is damaged. The search finds the bit. */
static void misspell_catch(injury_case *c)
{
    const record *call = draw_record(c, is_call_to_catch);
    if (call == NULL) {
        return;
    }
    record *r = call->target->target;
    const ref_string text = draw(c, 2) == 0 ? r->ps->label.module : r->ps->label.name;
    const size_t at = offset_of(c, text) + draw(c, text.size);
    const bool searches = draw(c, 2) == 0;
    c->injured.data[at] ^= 1;
    allow_search(searches);
    examine(c, NULL);
    if (searches && !says(c, "one edit")) {
        REQUIRE(count_mending_flips(c, call) > 0);
    } else if (searches) {
        require_due(c, DD_RESTORED, DD_CALLS_MISMATCH, at);
    } else {
        r->lost = r->at_edge = true;
        audit_calls(c);
    }
}

static bool is_listed_call_to_itself(const record *r)
{
    return is_later_call(r) && r->target == r->parent &&
           r->parent->pd->slots[r->slot].kind != CALL_NORMAL;
}

/* A call that enters a finished clique keeps its counts, but nothing vouches for its callee. */
static void enter_clique_again(injury_case *c)
{
    record *r = draw_record(c, is_listed_call_to_itself);
    const record *leaf = r;
    while (leaf != NULL && leaf > c->truth.records &&
           (leaf->pd == NULL || leaf[1].parent == leaf)) {
        leaf--;
    }
    if (leaf != NULL && leaf > c->truth.records) {
        set_number(&c->injured, r->start, AT_TARGET, leaf->id);
        r->at_edge = true;
        mend(c, NULL);
        REQUIRE(action_with(c, "second call").offset == r->start);
        audit_calls(c);
    }
}

static void raise_quanta(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_call);
    ref_csd csd = *r->csd;
    csd.counters[QUANTA] = c->truth.model.user_quanta + 1 + draw(c, 2);
    set_counters(&c->injured, r, csd.counters);
    csd.counters[QUANTA] = 0;
    set_counters(&c->due, r, csd.counters);
    if (c->truth.model.user_quanta > 0) {
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_COUNTER_RANGE, r->start);
    }
}

static void exceed_counter(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_call);
    ref_csd csd = *r->csd;
    csd.counters[WORDS] = TOO_LARGE;
    set_counters(&c->injured, r, csd.counters);
    mend(c, NULL);
    const dd_action action = action_with(c, "impossible count");
    REQUIRE(action.count == 1 && action.offset == r->start);
    REQUIRE(c->repair.report.outcome >= DD_SHARE_MISSING);
    REQUIRE(c->repair.report.call_seqs_kept == c->truth.model.call_seqs);
}

static bool has_coverage_counts(const record *r)
{
    return is_called_normally(r) && r->pd->coverage_counts.count > 0;
}

/* A context's last coverage count is more than a word of 4 bytes can hold. */
static void change_coverage_count(injury_case *c)
{
    const record *r = draw_record(c, has_coverage_counts);
    if (r == NULL) {
        return;
    }
    const size_t count = r->pd->coverage_counts.count;
    const size_t at = skip_numbers(c->truth.bytes, r->start, AT_SLOT_COUNT + 1 + count);
    set_number(&c->due, at, 0, 0);
    c->injured.data[c->truth.flags] = c->due.data[c->truth.flags] = 4;
    set_number(&c->injured, at, 0, TOO_LARGE);
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_COUNTER_RANGE, r->start);
}

static void change_mask(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_call);
    const bool stores_calls = draw(c, 2) == 0;
    if (stores_calls) {
        const size_t at = skip_numbers(c->truth.bytes, r->start, AT_MASK + 1);
        splice(&c->injured, at, at, dd_bytes_of("1"));
        set_number(&c->injured, at, 0, r->csd->counters[CALL_SEQS]);
    }
    set_number(&c->injured, r->start, AT_MASK, r->csd->mask | (stores_calls ? 0x1 : 0x200));
    require_mended(c, stores_calls ? DD_MEASUREMENTS_INTACT : DD_RESTORED, DD_BAD_MASK, r->start);
}

static void change_totals(injury_case *c)
{
    const linked_file *f = &c->truth;
    uint64_t quanta = 0;
    for (size_t i = 0; i < f->model.csd_count; i++) {
        quanta += f->model.csds[i].counters[QUANTA];
    }
    const size_t nth = draw(c, AT_ROOT);
    if (nth == AT_TICKS) {
        set_number(&c->injured, f->totals, nth, TOO_LARGE);
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_ZERO_TICKS, f->totals);
    } else if (nth == AT_INSTRUMENT_QUANTA) {
        set_number(&c->injured, f->totals, nth, TOO_LARGE);
        set_number(&c->due, f->totals, nth, 0);
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_COUNTER_RANGE, f->totals);
    } else if (nth == AT_CALL_SEQS) {
        const bool is_possible = draw(c, 2) == 0; /* Otherwise it says nothing of missing calls. */
        set_number(&c->injured, f->totals, nth,
                   is_possible ? f->model.call_seqs + 1 + draw(c, 100) : TOO_LARGE);
        mend(c, NULL);
        require_due_bytes(c, is_possible ? DD_SHARE_UNKNOWN : DD_MEASUREMENTS_INTACT);
        REQUIRE(action_with(c, "header's call_seqs").offset == f->totals);
    } else if (quanta > 4) {
        set_number(&c->injured, f->totals, nth, quanta - 1);
        set_number(&c->due, f->totals, nth, quanta);
        require_mended(c, DD_MEASUREMENTS_INTACT, DD_QUANTA_SUM, f->totals);
    }
}

static void change_root(injury_case *c)
{
    set_number(&c->injured, c->truth.totals, AT_ROOT,
               2 + draw(c, dd_min(c->truth.model.pd_count - 1, 100)));
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_BAD_ROOT, c->truth.records->start);
}

static void change_flags(injury_case *c)
{
    const size_t byte = draw(c, 2) == 0 ? 0 : 2 + draw(c, 6);
    c->injured.data[c->truth.flags + byte] = (uint8_t)(9 + draw(c, 200));
    require_mended(c, byte == 0 ? DD_MEASUREMENTS_INTACT : DD_RESTORED, DD_BAD_FLAGS,
                   c->truth.flags);
}

/* The offset of a PS's file name, which follows the arity, the mode and its own length. */
static size_t file_name_offset(const injury_case *c, const record *r)
{
    const ref_string name = r->ps->label.name;
    return skip_numbers(c->truth.bytes, offset_of(c, name) + name.size, 3);
}

static void put_nul(injury_case *c)
{
    const record *r = draw_record(c, is_ordinary_procedure);
    const ref_label *label = &r->ps->label;
    const size_t offsets[] = {offset_of(c, label->module), offset_of(c, label->def_module),
                              offset_of(c, label->name) + label->name.size - 1,
                              file_name_offset(c, r), c->truth.flags - 1};
    const size_t at = offsets[draw(c, sizeof offsets / sizeof *offsets)];
    c->injured.data[at] = 0;
    c->due.data[at] = '?';
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_NUL_IN_STRING,
                   at < r->start ? c->truth.totals : r->start);
}

static void spoil_name(injury_case *c)
{
    const record *r = draw_record(c, is_ordinary_procedure);
    const size_t at = offset_of(c, r->ps->label.name);
    const size_t end = at + r->ps->label.name.size;
    splice(&c->injured, at - 1, end, dd_bytes_of("\15TypeSpecOf__x"));
    splice(&c->due, at - 1, end, dd_bytes_of("\25damaged TypeSpecOf__x"));
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_BAD_NAME, r->start);
}

static void change_interface_flag(injury_case *c)
{
    const record *r = draw_record(c, is_procedure);
    const size_t file = file_name_offset(c, r);
    const size_t at = skip_numbers(c->truth.bytes, file + c->truth.bytes.data[file - 1], 1);
    c->injured.data[at] = (uint8_t)(2 + draw(c, 200));
    c->due.data[at] = 1;
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_BAD_INTERFACE_FLAG, r->start);
}

static bool has_path(const record *r)
{
    return r->css != NULL
               ? r->css->goal_path.size > 0
               : r->ps != NULL && r->ps->point_count > 0 && r->ps->points->goal_path.size > 0;
}

/* Only the path changes, to one that leads nowhere. It is copied from the repair, if it does. */
static void spoil_path(injury_case *c)
{
    const record *r = draw_record(c, has_path);
    const ref_string path = r->css != NULL ? r->css->goal_path : r->ps->points->goal_path;
    const size_t at = offset_of(c, path);
    const bool in_type = r->ps != NULL && draw(c, 2) == 0;
    c->injured.data[in_type ? at + path.size : at] = '#';
    c->due.data[at + path.size - !in_type] = 0;
    mend(c, NULL);
    const dd_bytes out = bytes_of(c->repair.out);
    REQUIRE(out.size > at && out.data[at - 1] <= out.size - at);
    REQUIRE(dd_has_prefix(dd_after(out, at), "o0;"));
    splice(&c->due, at - 1, at + path.size, dd_slice(out, at - 1, at + out.data[at - 1]));
    require_due(c, DD_MEASUREMENTS_INTACT, in_type ? DD_BAD_COVERAGE_TYPE : DD_BAD_GOAL_PATH,
                r->start);
}

static bool has_two_points(const record *r)
{
    return r->ps != NULL && r->ps->point_count > 1;
}

static void repeat_point(injury_case *c)
{
    const record *r = draw_record(c, has_two_points);
    if (r == NULL) {
        return;
    }
    const ref_point *points = r->ps->points;
    const size_t first = offset_of(c, points[0].goal_path) - 1;
    const size_t second = offset_of(c, points[1].goal_path) - 1;
    const size_t end = second + points[1].goal_path.size + 2;
    splice(&c->injured, second, end,
           dd_slice(c->truth.bytes, first, first + points[0].goal_path.size + 2));
    c->due.data[end - 1] = (uint8_t)points[0].type;
    splice(&c->due, second, end - 1, dd_bytes_of("\6o0;o2;"));
    require_mended(c, DD_MEASUREMENTS_INTACT, DD_DUPLICATE_COVERAGE_POINT, r->start);
}

injury *const field_injuries[] = {misspell_catch,
                                  enter_clique_again,
                                  change_call_id,
                                  change_context_id,
                                  change_first_callee,
                                  change_later_callee,
                                  change_slot_entry,
                                  change_slot_kind,
                                  change_procedure_of_context,
                                  change_site_id,
                                  change_site_callee,
                                  change_procedure_id,
                                  change_counts,
                                  raise_quanta,
                                  change_mask,
                                  change_totals,
                                  change_root,
                                  change_flags,
                                  exceed_counter,
                                  change_coverage_count,
                                  repeat_point,
                                  put_nul,
                                  spoil_name,
                                  change_interface_flag,
                                  spoil_path,
                                  NULL};
