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
    return value <= INT32_MAX ? value : ref_fail(in, "number-too-large", start);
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

static void check_types(ref_reader table, const ref_module *module, bool *ruled_out)
{
    bool fits[TYPE_DIALECTS] = {false};
    bool misread[TYPE_DIALECTS] = {false};
    unsigned first_fit = TYPE_DIALECTS;
    for (unsigned dialect = TYPE_DIALECTS; dialect-- > 0;) {
        ref_reader in = table;
        if (ruled_out[dialect]) {
            continue;
        }
        for (uint64_t i = 0; i < module->type_count && !ref_failed(&in); i++) {
            misread[dialect] |= read_type(&in, module, dialect, i);
        }
        fits[dialect] = !ref_failed(&in) && in.at == in.end;
        first_fit = fits[dialect] ? dialect : first_fit;
    }
    ref_note(table.profile, "bad-type-table", first_fit < TYPE_DIALECTS);
    if (first_fit == TYPE_DIALECTS) {
        return;
    }
    for (unsigned dialect = 0; dialect < TYPE_DIALECTS; dialect++) {
        ruled_out[dialect] = !fits[dialect];
    }
    ref_note(table.profile, "unreadable-table", !misread[first_fit]);
}

static void check_oisu(ref_reader in, uint64_t count)
{
    for (; count > 0 && !ref_failed(&in); count--) {
        ref_read_str(&in, "type name");
        for (unsigned list = 0; list < 3; list++) {
            for (size_t left = ref_read_count(&in, "list", 1); left > 0; left--) {
                ref_read_label(&in);
            }
        }
    }
    ref_note(in.profile, "unreadable-table", !ref_failed(&in) && in.at == in.end);
}

void ref_read_tables(ref_reader *in, ref_module *module, bool *ruled_out)
{
    const uint64_t oisu_count = read_small_num(in, "list");
    const ref_reader oisu = oisu_count > 0 ? ref_read_block(in) : *in;
    module->type_count = read_small_num(in, "list");
    const ref_reader types = module->type_count > 0 ? ref_read_block(in) : *in;
    const size_t field_count = in->profile->field_count;
    if (oisu_count > 0 && !ref_failed(in)) {
        check_oisu(oisu, oisu_count);
    }
    if (module->type_count > 0 && !ref_failed(in)) {
        check_types(types, module, ruled_out);
    }
    in->profile->field_count =
        field_count; /* The tables are kept as bytes, however they are spelled. */
}
