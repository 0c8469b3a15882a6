#include "formats/listing.h"

#include <stdlib.h>
#include <string.h>

#include "formats/text_form.h"

typedef struct {
    uint64_t id;
    char *name;
} procedure;

/* The names stand at the end of a file, so a first pass collects them. */
typedef struct {
    procedure *procedures;
    size_t count;
    size_t capacity;
    dd_coverage coverage;
} listing;

static bool note_coverage(void *context, const dd_header *header, dd_padding padding)
{
    (void)padding;
    ((listing *)context)->coverage = dd_coverage_of(header);
    return true;
}

/* Each reference repeats the name, so an absurdly long one is cut. */
static char *short_name_of(const dd_label *label)
{
    char name[400];
    dd_label_name(label, name, sizeof name);
    return must(strdup(name));
}

static bool collect_name(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    listing *l = context;
    if (record->kind != DD_PS) {
        return true;
    }
    if (l->count == l->capacity) {
        l->capacity *= 2;
        l->procedures = resized_array(l->procedures, l->capacity, sizeof *l->procedures);
    }
    l->procedures[l->count++] = (procedure){record->id, short_name_of(&record->ps.label)};
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    const uint64_t x = ((const procedure *)a)->id;
    const uint64_t y = ((const procedure *)b)->id;
    return (x > y) - (x < y);
}

static void print_procedure(const listing *l, uint64_t id)
{
    const procedure key = {.id = id};
    const procedure *found = bsearch(&key, l->procedures, l->count, sizeof key, compare_ids);
    print("ps %" PRIu64 " (%s)", id, found != NULL ? found->name : "name unknown");
}

static void print_field(const char *name, dd_bytes string)
{
    char *text = escaped(string);
    print(" %s \"", name);
    for (const char *at = text; *at != '\0'; at++) {
        *at == '"' ? print("\\x22") : print("%c", *at);
    }
    print("%c", '"');
    free(text);
}

static void print_numbers(const char *name, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        print("%s%" PRIu64, i == 0 ? name : " ", numbers[i]);
    }
}

static bool print_header(void *context, const dd_header *h, dd_padding padding)
{
    static const char *const coverage[] = {"no", "static", "dynamic"};
    (void)context;
    (void)padding;
    print("00000000  header version %" PRIu32, h->version);
    print_field("program", h->program);
    print(" flags 0x%" PRIx64 " (%s coverage)\n", h->flags, coverage[dd_coverage_of(h)]);
    print("            sizes: csd %" PRIu64 ", css %" PRIu64 ", pd %" PRIu64 ", ps %" PRIu64 "\n",
          h->sizes[DD_CSD], h->sizes[DD_CSS], h->sizes[DD_PD], h->sizes[DD_PS]);
    print("            ticks_per_second %" PRIu64 " instrument_quanta %" PRIu64
          " user_quanta %" PRIu64 " call_seqs %" PRIu64 " root pd %" PRIu64 "\n",
          h->ticks_per_second, h->instrument_quanta, h->user_quanta, h->call_seqs, h->root);
    return true;
}

static void print_css(const listing *l, const dd_css *css)
{
    print(" %s", dd_call_kind_name(css->kind));
    if (css->kind == DD_NORMAL) {
        print(" -> ");
        print_procedure(l, css->callee);
    }
    if (css->type_subst.size > 0) {
        print_field("types", css->type_subst);
    }
    if (css->file.size > 0) {
        print_field("file", css->file);
    }
    print(" line %" PRIu64, css->line);
    print_field("path", css->goal_path);
}

static void print_csd(const dd_csd *csd)
{
    print(" -> pd %" PRIu64, csd->callee);
    if ((csd->mask & DD_STORED_CALLS_BIT) != 0) {
        print(" calls %" PRIu64, csd->stored_calls);
    }
    for (dd_counter i = 0; i < DD_COUNTER_COUNT; i++) {
        if ((csd->mask & dd_counter_bit(i)) != 0) {
            print(" %s %" PRIu64, dd_counter_name(i), csd->counters[i]);
        }
    }
}

static void print_ps(const listing *l, const dd_ps *ps)
{
    char *name = name_of(&ps->label);
    print(" %s", name);
    free(name);
    print_field("file", ps->file);
    print(" line %" PRIu64 "%s", ps->line, ps->in_interface != 0 ? " exported" : "");
    print_numbers(" sites css ", ps->sites, ps->site_count);
    for (size_t i = 0; i < ps->point_count; i++) {
        const dd_point *point = &ps->points[i];
        print("\n            point %zu: type %" PRIu64, i, point->type);
        print_field("path", point->goal_path);
        if (l->coverage == DD_COVERAGE_BY_PS) {
            print(" count %" PRIu64, point->count);
        }
    }
}

static void print_pd(const listing *l, const dd_pd *pd)
{
    print(" of ");
    print_procedure(l, pd->ps);
    print_numbers(" coverage ", pd->counts, pd->point_count);
    size_t next = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        print("\n            slot %zu: %s", slot, dd_call_kind_name(pd->slots[slot]));
        for (const size_t first = next; next < pd->entry_count && pd->entries[next].slot == slot;
             next++) {
            print("%s %" PRIu64, next == first ? " csd" : "", pd->entries[next].csd);
        }
    }
}

static bool print_record(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    print("%08zx  %s", record->place.offset, record_names[record->kind]);
    if (record->kind != DD_END) {
        print(" %" PRIu64, record->id);
    }
    if (record->kind == DD_CSS) {
        print_css(context, &record->css);
    } else if (record->kind == DD_CSD) {
        print_csd(&record->csd);
    } else if (record->kind == DD_PS) {
        print_ps(context, &record->ps);
    } else if (record->kind == DD_PD) {
        print_pd(context, &record->pd);
    }
    return put_bytes(standard_output, (dd_bytes){(const uint8_t *)"\n", 1});
}

dd_status list_records(const arguments *args, const input *in)
{
    listing l = {.procedures = must(malloc(sizeof *l.procedures)), .capacity = 1};
    dd_status status =
        dd_decode(in->bytes, &(dd_visitor){note_coverage, collect_name, &l}, &args->library);
    if (status != DD_NO_MEMORY) {
        qsort(l.procedures, l.count, sizeof *l.procedures, compare_ids);
        status =
            dd_decode(in->bytes, &(dd_visitor){print_header, print_record, &l}, &args->library);
    }
    for (size_t i = 0; i < l.count; i++) {
        free(l.procedures[i].name);
    }
    free(l.procedures);
    return status;
}
