/* The inverse of the decoder, for dialects from 5b on. */
#include "data/label.h"
#include "procrep/decoder.h"

typedef struct {
    const dd_procrep *procrep;
    dd_output block; /* Holds a body until its size is known. */
    size_t variable_size;
} writer;

static void append_fixed(dd_output *out, size_t size, uint64_t value)
{
    uint8_t *at = dd_reserve(out, size);
    for (size_t i = size; i-- > 0;) {
        *at++ = (uint8_t)(value >> 8 * i);
    }
    dd_commit(out, at);
}

static void append_block(dd_output *out, dd_bytes bytes)
{
    append_fixed(out, 4, bytes.size + 4);
    dd_append(out, bytes);
}

static void append_list(writer *w, char letter, const uint32_t *words)
{
    for (uint32_t i = 0; i < words[0]; i++) {
        if (letter == 'S') {
            append_fixed(&w->block, 4, words[1 + 2 * (size_t)i]);
            append_fixed(&w->block, 2, words[2 + 2 * (size_t)i]);
            continue;
        }
        if (letter == 'O') {
            dd_append_byte(&w->block, words[1 + i] != 0);
        }
        if (words[1 + i] != 0) {
            append_fixed(&w->block, w->variable_size, words[1 + i]);
        }
    }
}

static void append_fields(writer *w, const char *letters, const uint32_t *words)
{
    for (; *letters != '\0'; words += dd_field_size(*letters++, words)) {
        const char letter = *letters;
        append_fixed(&w->block,
                     letter == 'f'   ? 1
                     : letter == 'h' ? 2
                     : letter == 'v' ? w->variable_size
                                     : 4,
                     *words);
        if (strchr("VOS", letter) != NULL) {
            append_list(w, letter, words);
        }
    }
}

static void append_goals(writer *w, dd_run run)
{
    const dd_goal *goals = w->procrep->goals;
    for (uint32_t i = run.first; i < dd_run_end(run); i++) {
        if (i != run.first && goals[goals[i].parent].tag == GOAL_SWITCH) {
            append_fields(w, DD_CASE_FIELDS, w->procrep->words + goals[i].functors);
        }
        dd_append_byte(&w->block, goals[i].tag);
        append_fields(w, dd_goal_kinds[goals[i].tag].fields, w->procrep->words + goals[i].fields);
        /* A goal without subgoals ends here, and so does each ancestor whose last descendant it
         * is. */
        bool ends = goals[i].children == 0;
        for (uint32_t last = i; ends; last = goals[last].parent) {
            dd_append_byte(&w->block, goals[last].det);
            ends = last != run.first && goals[last].nth + 1 == goals[goals[last].parent].children;
        }
    }
}

static void append_table(writer *w, const dd_body *body)
{
    if (w->procrep->dialect != DD_6) {
        dd_append_byte(&w->block, body->flags >> DD_WIDTH_SHIFT);
        append_fixed(&w->block, 4, body->table.count);
    } else {
        dd_append_byte(&w->block, body->flags);
        if ((body->flags & DD_HAS_TABLE) != 0) {
            dd_append_number(&w->block, body->table.count);
        }
    }
    for (size_t i = 0; i < body->table.count; i++) {
        const uint32_t *entry = w->procrep->words + body->table.first + i * DD_TABLE_WORDS;
        append_fields(w, "vs", entry);
        if ((body->flags & DD_TYPED_TABLE) != 0) {
            dd_append_number(&w->block, entry[2]);
        }
    }
}

static void append_body(writer *w, dd_output *out, const dd_body *body)
{
    w->block.size = 0;
    w->variable_size = dd_variable_size(body->flags);
    append_fixed(&w->block, 4, body->file);
    append_table(w, body);
    append_fixed(&w->block, 4, body->head.count);
    for (size_t i = 0; i < body->head.count; i++) {
        append_fields(w, "vff", w->procrep->words + body->head.first + i * DD_HEAD_WORDS);
    }
    append_goals(w, body->goals);
    dd_append_byte(&w->block, body->det);
    dd_append_byte(out, 1);
    dd_append_label(out, &body->label);
    append_block(out, dd_gathered(&w->block));
}

static void append_kept(dd_output *out, dd_kept_table table)
{
    dd_append_number(out, table.count);
    if (table.count > 0) {
        append_block(out, table.bytes);
    }
}

void dd_append_procrep(dd_output *out, const dd_procrep *procrep)
{
    writer w = {.procrep = procrep, .block.task = out->task};
    dd_append_text(out, DD_PROCREP_MAGIC "%d\n", procrep->dialect == DD_6 ? 6 : 5);
    for (uint32_t i = 0; i < procrep->used.modules; i++) {
        const dd_module *module = &procrep->modules[i];
        dd_append_byte(out, 1);
        dd_append_string(out, module->name);
        dd_append_string(out, module->strings);
        if (procrep->dialect == DD_6) {
            append_kept(out, module->oisu);
            append_kept(out, module->types);
        }
        for (uint32_t body = module->bodies.first; body < dd_run_end(module->bodies); body++) {
            append_body(&w, out, &procrep->bodies[body]);
        }
        dd_append_byte(out, 0);
    }
    dd_append_byte(out, 0);
}
