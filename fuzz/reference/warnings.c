/* "Warnings" in spec/rules.md. Each line gives a code, and what holds if it is not drawn. */
#include "rules.h"

static void check_call(ref_profile *p, const ref_csd *csd, uint8_t slot_kind)
{
    const uint64_t *c = csd->counters;
    const ref_label *callee = ref_callee_label(p, csd);
    const bool has_ports = ref_ports_match(csd) ||
                           (slot_kind == CALL_HIGHER_ORDER && ref_is_exempt_closure(callee, csd));
    const int64_t calls = has_ports ? ref_port_sum(csd) : (int64_t)c[CALL_SEQS];
    ref_note_of(p, TAG_CSD, csd->id, "words-without-allocs", c[ALLOCS] > 0 || c[WORDS] == 0);
    ref_note_of(p, TAG_CSD, csd->id, "zero-calls",
                calls != 0 || c[QUANTA] + c[ALLOCS] + c[WORDS] == 0);
}

static void check_pd(ref_profile *p, const ref_pd *pd)
{
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        const ref_numbers csds = pd->slots[slot].csds;
        for (size_t i = 0; i < csds.count; i++) {
            check_call(p, &p->csds[csds.items[i] - 1], pd->slots[slot].kind);
        }
    }
}

static size_t end_of_step(ref_string path, size_t at, const char *enders)
{
    while (path.bytes[at] != (uint8_t)enders[0] && path.bytes[at] != (uint8_t)enders[1]) {
        at++;
    }
    return at;
}

/* Compares two well-formed paths step by step, up to any "-". */
static bool same_goal(ref_string a, ref_string b)
{
    size_t i = 0;
    size_t j = 0;
    while (i < a.size && j < b.size &&
           ref_same_string((ref_string){a.bytes + i, end_of_step(a, i, "-;") - i},
                           (ref_string){b.bytes + j, end_of_step(b, j, "-;") - j})) {
        i = end_of_step(a, i, ";;") + 1;
        j = end_of_step(b, j, ";;") + 1;
    }
    return i == a.size && j == b.size;
}

static bool has_goal_twice(const ref_profile *p, const ref_ps *ps)
{
    bool twice = false;
    for (size_t i = 0; i < ps->csss.count; i++) {
        for (size_t j = 0; j < i; j++) {
            twice |= same_goal(p->csss[ps->csss.items[i] - 1].goal_path,
                               p->csss[ps->csss.items[j] - 1].goal_path);
        }
    }
    for (size_t i = 0; i < ps->point_count; i++) {
        for (size_t j = 0; j < i; j++) {
            twice |= ps->points[i].type == ps->points[j].type &&
                     same_goal(ps->points[i].goal_path, ps->points[j].goal_path);
        }
    }
    return twice;
}

static void check_ps(ref_profile *p, const ref_ps *ps)
{
    const ref_label *label = &ps->label;
    bool has_twin = false;
    for (size_t i = 0; i < p->ps_count; i++) {
        has_twin |= &p->pss[i] != ps && ref_same_label(&p->pss[i].label, label);
    }
    ref_note(p, "duplicate-goal-path", !has_goal_twice(p, ps));
    ref_note_of(p, TAG_PS, ps->id, "duplicate-label", !has_twin);
    ref_note_of(p, TAG_PS, ps->id, "initialise-label",
                label->kind != LABEL_COMPILER_MADE || !ref_spells(label->name, "__Initialise__"));
    ref_note_of(p, TAG_PS, ps->id, "placeholders", !ref_spells(label->module, "lost+found"));
}

void ref_check_warnings(ref_profile *p)
{
    ref_note(p, "padded-number", !p->has_padded_number);
    ref_note(p, "zero-counter", !p->has_zero_counter);
    ref_note(p, "end-token", !p->has_end_token);
    ref_note(p, "open-calls", !p->has_open_calls);
    ref_note(p, "zero-ticks", p->ticks_per_second != 0);
    ref_note(p, "static-coverage", p->coverage != COVERAGE_STATIC);
    for (size_t i = 0; i < p->string_count; i++) {
        ref_note(p, "not-utf8", ref_is_utf8(p->strings[i]));
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        check_pd(p, &p->pds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        check_ps(p, &p->pss[i]);
    }
}
