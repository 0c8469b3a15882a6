#include "generators/editable_file.h"

static void list_records(editable_file *f)
{
    ref_profile *p = &f->model;
    size_t seen[TAG_PD + 1] = {0};
    for (size_t i = 0; i + 1 < p->starts.count; i++) {
        record *r = f->end++;
        r->start = (size_t)p->starts.items[i];
        r->end = (size_t)p->starts.items[i + 1];
        r->tag = f->bytes.data[r->start];
        const size_t nth = seen[r->tag]++;
        r->csd = r->tag == TAG_CSD ? &p->csds[nth] : NULL;
        r->pd = r->tag == TAG_PD ? &p->pds[nth] : NULL;
        r->ps = r->tag == TAG_PS ? &p->pss[nth] : NULL;
        r->css = r->tag == TAG_CSS ? &p->csss[nth] : NULL;
        r->id = r->csd ? r->csd->id : r->pd ? r->pd->id : r->ps ? r->ps->id : p->csss[nth].id;
        f->by_id[r->tag][r->id] = r;
        f->statics = f->statics == NULL && r->ps != NULL ? r : f->statics;
    }
}

static void adopt(record *parent, size_t slot, record *child)
{
    child->parent = parent;
    child->slot = slot;
}

static void connect_record(const editable_file *f, record *r)
{
    if (r->csd != NULL) {
        r->target = f->by_id[TAG_PD][r->csd->callee];
    } else if (r->css != NULL) {
        r->target = f->by_id[TAG_PS][r->css->callee];
    } else if (r->pd != NULL) {
        r->target = f->by_id[TAG_PS][r->pd->ps];
        r->parent = r > f->records ? r - 1 : NULL;
    }
    for (size_t slot = 0; r->pd != NULL && slot < r->pd->slot_count; slot++) {
        for (size_t i = 0; i < r->pd->slots[slot].csds.count; i++) {
            adopt(r, slot, f->by_id[TAG_CSD][r->pd->slots[slot].csds.items[i]]);
        }
    }
    for (size_t slot = 0; r->ps != NULL && slot < r->ps->csss.count; slot++) {
        adopt(r, slot, f->by_id[TAG_CSS][r->ps->csss.items[slot]]);
    }
}

editable_file make_editable(dd_bytes bytes)
{
    editable_file f = {.bytes = bytes};
    ref_profile *p = &f.model;
    REQUIRE(reference_decode(p, bytes.data, bytes.size));
    f.records = f.end = reference_allocate(p, p->starts.count, sizeof *f.records);
    for (size_t tag = TAG_CSS; tag <= TAG_PD; tag++) {
        f.by_id[tag] = reference_allocate(p, p->starts.count, sizeof(record *));
    }
    list_records(&f);
    for (record *r = f.records; r < f.end; r++) {
        connect_record(&f, r);
    }
    /* The flags and the four table sizes follow the program's name. */
    f.totals = (size_t)(p->program.bytes - bytes.data) + p->program.size + 5 * sizeof(uint64_t);
    return f;
}

static void splice(buffer *file, size_t start, size_t end, dd_bytes bytes)
{
    const size_t size = file->size - (end - start) + bytes.size;
    uint8_t *data = malloc(size);
    REQUIRE(data != NULL);
    memcpy(data, file->data, start);
    memcpy(data + start, bytes.data, bytes.size);
    memcpy(data + start + bytes.size, file->data + end, file->size - end);
    free(file->data);
    *file = (buffer){data, size};
}

static size_t skip_numbers(dd_bytes file, size_t offset, size_t count)
{
    for (; count > 0; offset++) {
        count -= file.data[offset] < 0x80;
    }
    return offset;
}

static size_t spell_number(uint8_t *into, uint64_t value)
{
    size_t size = 0;
    for (int shift = 56; shift > 0; shift -= 7) {
        if (value >> shift != 0) {
            into[size++] = (uint8_t)(value >> shift | 0x80);
        }
    }
    into[size] = value & 0x7f;
    return size + 1;
}

void set_number(buffer *file, size_t offset, size_t nth, uint64_t value)
{
    uint8_t number[9];
    const size_t start = skip_numbers(bytes_of(*file), offset, nth);
    splice(file, start, skip_numbers(bytes_of(*file), start, 1),
           (dd_bytes){number, spell_number(number, value)});
}

void set_counters(buffer *file, const record *call, const uint64_t *counters)
{
    static const uint64_t bits[COUNTERS] = {0x2, 0x4, 0x40, 0x80, 0x100, 0x8, 0x10, 0x20};
    uint8_t numbers[9 * (1 + COUNTERS)];
    uint64_t mask = 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        mask |= counters[i] != 0 ? bits[i] : 0;
    }
    size_t size = spell_number(numbers, mask);
    for (size_t i = 0; i < COUNTERS; i++) {
        size += counters[i] != 0 ? spell_number(numbers + size, counters[i]) : 0;
    }
    splice(file, skip_numbers(bytes_of(*file), call->start, AT_MASK), call->end,
           (dd_bytes){numbers, size});
}
