/* The rules under "The numbers" in spec/rules.md, the warnings and notes, and the verdict. */
#include "rules.h"

#include <string.h>

/* The numbers. Counters are below 2^32 by now, so nothing overflows. */

static int64_t calls(const ref_csd *csd)
{
    const uint64_t *c = csd->counters;
    return (int64_t)(c[EXITS] + c[FAILS] + c[EXCPS]) - (int64_t)c[REDOS];
}

static uint64_t counter_sum(const ref_profile *p, size_t counter)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        sum += p->csds[i].counters[counter];
    }
    return sum;
}

static bool numbers_ok(const ref_profile *p)
{
    bool ok = counter_sum(p, CALL_SEQS) % TWO_TO_THE_32 == p->call_seqs &&
              counter_sum(p, QUANTA) <= p->user_quanta;
    for (size_t i = 0; i < p->csd_count; i++) {
        uint64_t call_seqs = p->csds[i].counters[CALL_SEQS];
        ok = ok && (call_seqs == 0 || call_seqs == (uint64_t)calls(&p->csds[i]) % TWO_TO_THE_32);
    }
    return ok;
}

/* Warnings and notes */

static bool has_words_without_allocs(const ref_profile *p)
{
    for (size_t i = 0; i < p->csd_count; i++) {
        if (p->csds[i].counters[ALLOCS] == 0 && p->csds[i].counters[WORDS] != 0) {
            return true;
        }
    }
    return false;
}

static bool same_label(const ref_label *a, const ref_label *b)
{
    return a->kind == b->kind && a->arity == b->arity && a->mode == b->mode &&
           ref_same_string(a->name, b->name) && ref_same_string(a->type_name, b->type_name) &&
           ref_same_string(a->module, b->module) && ref_same_string(a->def_module, b->def_module);
}

static bool has_duplicate_label(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (same_label(&p->pss[i].label, &p->pss[j].label)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_string_not_utf8(const ref_profile *p)
{
    for (size_t i = 0; i < p->string_count; i++) {
        if (!ref_is_utf8(p->strings[i])) {
            return true;
        }
    }
    return false;
}

static bool has_initialise_label(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        const ref_label *label = &p->pss[i].label;
        if (label->kind == LABEL_COMPILER_MADE && ref_spells(label->name, "__Initialise__")) {
            return true;
        }
    }
    return false;
}

static bool has_placeholder(const ref_profile *p)
{
    for (size_t i = 0; i < p->ps_count; i++) {
        if (ref_spells(p->pss[i].label.module, "lost+found")) {
            return true;
        }
    }
    return false;
}

static bool has_wrapped_counter(const ref_profile *p)
{
    static const uint64_t blank[COUNTERS];
    const bool repaired = has_placeholder(p);
    for (size_t i = 0; i < p->csd_count; i++) {
        const ref_csd *csd = &p->csds[i];
        if (repaired && memcmp(csd->counters, blank, sizeof blank) == 0) {
            continue;
        }
        if (calls(csd) < 1 || csd->counters[WORDS] < csd->counters[ALLOCS]) {
            return true;
        }
    }
    return counter_sum(p, CALL_SEQS) >= TWO_TO_THE_32;
}

static void draw_if(reference_verdict *verdict, const char *code, bool drawn)
{
    if (drawn) {
        verdict->codes[verdict->code_count++] = code;
    }
}

static void draw_codes(reference_verdict *verdict, const ref_profile *p)
{
    draw_if(verdict, "padded-number", p->has_padded_number);
    draw_if(verdict, "zero-counter", p->has_zero_counter);
    draw_if(verdict, "end-token", p->has_end_token);
    draw_if(verdict, "zero-ticks", p->ticks_per_second == 0);
    draw_if(verdict, "words-without-allocs", has_words_without_allocs(p));
    draw_if(verdict, "duplicate-label", has_duplicate_label(p));
    draw_if(verdict, "not-utf8", has_string_not_utf8(p));
    draw_if(verdict, "static-coverage", p->coverage == COVERAGE_STATIC);
    draw_if(verdict, "initialise-label", has_initialise_label(p));
    draw_if(verdict, "placeholders", has_placeholder(p));
    draw_if(verdict, "counter-wrapped", has_wrapped_counter(p));
}

/* The verdict */

static void take_totals(reference_verdict *verdict, const ref_profile *p)
{
    verdict->records[TAG_END] = p->has_end_token;
    verdict->records[TAG_CSS] = p->css_count;
    verdict->records[TAG_CSD] = p->csd_count;
    verdict->records[TAG_PS] = p->ps_count;
    verdict->records[TAG_PD] = p->pd_count;
    for (size_t i = 0; i < COUNTERS; i++) {
        verdict->counter_sums[i] = counter_sum(p, i);
    }
}

reference_verdict reference_check(const uint8_t *data, size_t size)
{
    reference_verdict verdict = {0};
    ref_profile p = {0};
    verdict.decodes = reference_decode(&p, data, size);
    if (verdict.decodes) {
        take_totals(&verdict, &p);
        verdict.valid = ref_fields_ok(&p) && ref_ids_ok(&p) && ref_graph_ok(&p) && numbers_ok(&p);
    }
    if (verdict.valid) {
        draw_codes(&verdict, &p);
    }
    reference_release(&p);
    return verdict;
}
