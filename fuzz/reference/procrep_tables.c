/* "The tables of version 6" in spec/procrep.md. */
#include "procrep.h"

enum {
    TYPES_6C,
    TYPES_6A,
    TYPES_6B,
    TYPE_DIALECTS
};

static uint64_t read_small_num(ref_reader *in, const char *field)
{
    const size_t start = in->at;
    const uint64_t value = ref_read_num(in, field);
    return value <= INT32_MAX ? value
                              : ref_fail(in, "number-too-large", field, start, value, INT32_MAX);
}

/* Returns whether mdprof would misread the type. */
static bool read_type(ref_reader *in, const ref_module *module, unsigned dialect, uint64_t index)
{
    const unsigned tuple = dialect == TYPES_6C ? 10 : 9;
    const unsigned function = tuple + 2;
    const unsigned selector = ref_read_u8(in, "tag", dialect == TYPES_6C ? 21 : 12, "bad-kind");
    size_t refs = selector <= 3 ? selector : 0;
    if (selector <= 4) {
        ref_read_sref(in, module);
    }
    if (selector == 4 || (selector >= tuple && selector <= function)) {
        refs = ref_read_count(in, "list", 1) + (selector == function && dialect == TYPES_6A);
    } else if (selector == function + 1) {
        read_small_num(in, "variable");
    }
    for (; refs > 0; refs--) {
        ref_read_type_ref(in, index);
    }
    return selector == function && dialect != TYPES_6A;
}

static void expect_of_types(ref_reader table, size_t file_size, const ref_module *module,
                            ref_findings *all, bool *ruled_out)
{
    bool fits[TYPE_DIALECTS] = {false};
    size_t misread[TYPE_DIALECTS] = {0};
    size_t furthest = 0;
    unsigned first_fit = TYPE_DIALECTS;
    for (unsigned dialect = TYPE_DIALECTS; dialect-- > 0;) {
        ref_reader in = table;
        if (ruled_out[dialect]) {
            continue;
        }
        for (uint64_t i = 0; i < module->type_count && !ref_failed(&in); i++) {
            const size_t start = in.at;
            misread[dialect] = read_type(&in, module, dialect, i) ? start : misread[dialect];
        }
        const size_t reached = ref_failed(&in) ? in.fault.place.offset : in.at;
        furthest = reached > furthest ? reached : furthest;
        fits[dialect] = !ref_failed(&in) && in.at == in.end;
        first_fit = fits[dialect] ? dialect : first_fit;
    }
    const ref_shown name = ref_string_excerpt(module->name);
    if (first_fit == TYPE_DIALECTS) {
        ref_expect(all, "bad-type-table", (ref_place){furthest, furthest < file_size},
                   "module %s: ", name.text);
        return;
    }
    for (unsigned dialect = 0; dialect < TYPE_DIALECTS; dialect++) {
        ruled_out[dialect] = !fits[dialect];
    }
    if (misread[first_fit] != 0) {
        ref_expect(all, "unreadable-table", (ref_place){misread[first_fit], 1},
                   "module %s: |function type", name.text);
    }
}

static void expect_of_oisu(ref_reader in, uint64_t count, const ref_module *module,
                           ref_findings *all)
{
    const ref_place place = {in.at, in.end - in.at};
    for (; count > 0 && !ref_failed(&in); count--) {
        ref_read_str(&in, "type name");
        for (unsigned list = 0; list < 3; list++) {
            for (size_t left = ref_read_count(&in, "list", 1); left > 0; left--) {
                ref_read_label(&in);
            }
        }
    }
    if (ref_failed(&in) || in.at != in.end) {
        ref_expect(all, "unreadable-table", place, "module %s: |oisu",
                   ref_string_excerpt(module->name).text);
    }
}

void ref_read_tables(ref_reader *in, ref_module *module, ref_findings *all, bool *ruled_out)
{
    const uint64_t oisu_count = read_small_num(in, "list");
    const ref_reader oisu = oisu_count > 0 ? ref_read_block(in) : *in;
    module->type_count = read_small_num(in, "list");
    const ref_reader types = module->type_count > 0 ? ref_read_block(in) : *in;
    const size_t field_count = in->profile->field_count;
    if (oisu_count > 0 && !ref_failed(in)) {
        expect_of_oisu(oisu, oisu_count, module, all);
    }
    if (module->type_count > 0 && !ref_failed(in)) {
        expect_of_types(types, in->end, module, all, ruled_out);
    }
    in->profile->field_count =
        field_count; /* The tables are kept as bytes, however they are spelled. */
}
