#include "oracles/unit.h"

#include "data/decoder.h"
#include "data/encoder.h"
#include "data/label.h"

enum {
    LAYOUTS = 2 * 3 * 2
};

uint8_t kind_picked_by(dd_bytes input, uint8_t kinds)
{
    return (uint8_t)(input.size > 0 ? input.data[0] / LAYOUTS % kinds : 0);
}

static dd_header header_picked_by(uint8_t byte)
{
    const uint64_t word_size = byte / DD_LAYOUT_COUNT % 2 == 0 ? 8 : 4;
    return (dd_header){
        .version = DD_OLDEST_FORMAT + byte % (unsigned)DD_VERSION_COUNT,
        .flags = dd_flags_with_coverage(word_size, (dd_coverage)(byte / DD_VERSION_COUNT % 3)),
        .sizes = {0, 2, 2, 2, 2},
        .ticks_per_second = 100,
        .user_quanta = 100,
        .call_seqs = 1,
        .root = 1};
}

static bool same_numbers(const uint64_t *a, const uint64_t *b, size_t count)
{
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

static void require_same_ps(const dd_ps *a, const dd_ps *b)
{
    REQUIRE(dd_compare_labels(&a->label, &b->label) == 0 && dd_same_bytes(a->file, b->file));
    REQUIRE(a->line == b->line && a->in_interface == b->in_interface);
    REQUIRE(a->site_count == b->site_count && same_numbers(a->sites, b->sites, a->site_count));
    REQUIRE(a->point_count == b->point_count);
    for (size_t i = 0; i < a->point_count; i++) {
        REQUIRE(dd_same_bytes(a->points[i].goal_path, b->points[i].goal_path));
        REQUIRE(a->points[i].type == b->points[i].type && a->points[i].count == b->points[i].count);
    }
}

static void require_same_pd(const dd_pd *a, const dd_pd *b)
{
    REQUIRE(a->ps == b->ps && a->entry_count == b->entry_count);
    REQUIRE(
        dd_same_bytes((dd_bytes){a->slots, a->slot_count}, (dd_bytes){b->slots, b->slot_count}));
    REQUIRE(a->point_count == b->point_count && same_numbers(a->counts, b->counts, a->point_count));
    for (size_t i = 0; i < a->entry_count; i++) {
        REQUIRE(a->entries[i].csd == b->entries[i].csd && a->entries[i].slot == b->entries[i].slot);
    }
}

static void require_same_values(const dd_record *a, const dd_record *b)
{
    REQUIRE(a->kind == b->kind && a->id == b->id);
    if (a->kind == DD_CSS) {
        REQUIRE(a->css.kind == b->css.kind && a->css.callee == b->css.callee);
        REQUIRE(dd_same_bytes(a->css.type_subst, b->css.type_subst));
#define SAME(member, NAME, type, since, words)                                                     \
    REQUIRE(DD_COMPARE(a->css.member, b->css.member) == 0);
        DD_CSS_FIELDS(SAME)
    } else if (a->kind == DD_CSD) {
        REQUIRE(memcmp(&a->csd, &b->csd, sizeof a->csd) == 0);
    } else if (a->kind == DD_PS) {
        require_same_ps(&a->ps, &b->ps);
    } else {
        require_same_pd(&a->pd, &b->pd);
    }
}

typedef struct {
    dd_header header;
    dd_bytes bytes; /* Cut to the record, if they start with one. */
} unit;

static dd_status check_alone(dd_task *task, unit *u)
{
    dd_decoder decoder = dd_decoder_for(task, u->bytes, &u->header);
    dd_record record;
    if (!dd_decode_record(&decoder, 0, &record)) {
        REQUIRE(decoder.fault.place.offset + decoder.fault.place.size <= u->bytes.size);
        return DD_OK;
    }
    u->bytes.size = record.place.size;
    dd_output out = {.task = task};
    dd_append_record(&out, &u->header, &record);
    REQUIRE(record.padded ? out.size < u->bytes.size : dd_same_bytes(dd_gathered(&out), u->bytes));
    dd_decoder second = dd_decoder_for(task, dd_gathered(&out), &u->header);
    dd_record again;
    REQUIRE(dd_decode_record(&second, 0, &again) && !again.padded && again.place.size == out.size);
    require_same_values(&record, &again);
    return DD_OK;
}

/* The root calls a procedure that calls itself. The second record of each kind can be replaced. */
static dd_status check_in_file(dd_task *task, unit *u)
{
    const dd_bytes name = dd_bytes_of("m");
    const dd_record host[] = {
        {.kind = DD_PD,
         .id = 1,
         .pd = {1, (uint8_t[]){DD_CALLBACK}, 1, &(dd_entry){1, 0}, 1, NULL, 0}},
        {.kind = DD_CSD, .id = 1, .csd = {2, 0xa, {[DD_EXITS] = 1, [DD_CALL_SEQS] = 1}, 0}},
        {.kind = DD_PD,
         .id = 2,
         .pd = {2, (uint8_t[]){DD_NORMAL}, 1, &(dd_entry){2, 0}, 1, NULL, 0}},
        {.kind = DD_CSD, .id = 2, .csd = {2, 0x2, {[DD_EXITS] = 1}, 0}},
        {.kind = DD_PS,
         .id = 1,
         .ps = {.label = dd_root_label(), .sites = &(uint64_t){1}, .site_count = 1}},
        {.kind = DD_CSS, .id = 1, .css = {.kind = DD_CALLBACK}},
        {.kind = DD_PS,
         .id = 2,
         .ps = {.label = {.module = name, .name = name}, .sites = &(uint64_t){2}, .site_count = 1}},
        {.kind = DD_CSS, .id = 2, .css = {.kind = DD_NORMAL, .callee = 2}},
    };
    dd_output out = {.task = task};
    dd_append_header(&out, &u->header);
    for (size_t i = 0; i < DD_COUNT_OF(host); i++) {
        if (host[i].id != 2 || host[i].kind != u->bytes.data[0]) {
            dd_append_record(&out, &u->header, &host[i]);
        }
    }
    buffer file = {0};
    append(&file, dd_gathered(&out));
    append(&file, u->bytes);
    require_agreement(bytes_of(file));
    free(file.data);
    return DD_OK;
}

static dd_status run_check(dd_status (*check)(dd_task *, unit *), unit *u,
                           const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, check(task, u));
}

void check_unit(dd_bytes prefix, dd_bytes input)
{
    buffer record = {0};
    append(&record, prefix);
    append(&record, dd_after(input, dd_min(input.size, 1)));
    unit u = {header_picked_by(input.size > 0 ? input.data[0] : 0), bytes_of(record)};
    meter m;
    start_meter(&m, input.size);
    REQUIRE(run_check(check_alone, &u, &m.options) == DD_OK);
    REQUIRE(run_check(check_in_file, &u, &m.options) == DD_OK);
    stop_meter(&m);
    free(record.data);
}
