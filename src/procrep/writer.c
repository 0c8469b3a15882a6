/* The inverse of the decoder, for dialects from 5b on. */
#include "data/label.h"
#include "procrep/decoder.h"

typedef struct {
    const dd_procrep *procrep;
    dd_output block;   /* Holds a body until its size is known. */
    uint8_t flags;     /* The flags of that body. */
    uint32_t children; /* Of the goal in hand. */
} writer;

static void append_block(dd_output *out, dd_bytes bytes)
{
    dd_append_big_endian(out, 4, bytes.size + 4);
    dd_append(out, bytes);
}

/* Appends the field that `letter` describes. Of a list, it appends only the count. */
static void append_word(writer *w, char letter, uint32_t word)
{
    dd_output *out = &w->block;
    const bool is_number = letter == 't' || (letter == 'T' && w->procrep->dialect == DD_6);
    if (is_number) {
        if ((w->flags & (letter == 't' ? DD_TYPED_TABLE : DD_HAS_TABLE)) != 0) {
            dd_append_number(out, word);
        }
    } else if (letter == 'v') {
        dd_append_big_endian(out, dd_variable_size(w->flags), word);
    } else if (letter == 'o') {
        dd_append_byte(out, word != 0);
        dd_append_big_endian(out, word != 0 ? dd_variable_size(w->flags) : 0, word);
    } else if (letter == 'f' || letter == 'i') {
        dd_append_big_endian(out, 1, word);
    } else {
        dd_append_big_endian(out, letter == 'a' || letter == 'm' ? 2 : 4, word);
    }
}

/* Appends the fields that `letters` describe, whose first word has this index. */
static void append_fields(writer *w, const char *letters, uint32_t first)
{
    for (const uint32_t *words = w->procrep->words + first; *letters != '\0'; letters++) {
        const char *item = dd_item_of(*letters);
        const size_t size = dd_field_size(*letters, words);
        append_word(w, *letters, *letters == 'n' ? w->children : words[0]);
        for (size_t i = 1, nth = 0; i < size; i++) {
            append_word(w, item[nth], words[i]);
            nth = nth + 1 < strlen(item) ? nth + 1 : 0;
        }
        words += size;
    }
}

static void append_goals(writer *w, dd_run run)
{
    const dd_goal *goals = w->procrep->goals;
    for (uint32_t i = run.first; i < dd_run_end(run); i++) {
        if (i != run.first && goals[goals[i].parent].tag == GOAL_SWITCH) {
            append_fields(w, DD_CASE_FIELDS, goals[i].functors);
        }
        w->children = goals[i].children;
        dd_append_byte(&w->block, goals[i].tag);
        append_fields(w, dd_goal_kinds[goals[i].tag].fields, goals[i].fields);
        /* A goal without subgoals ends here, and so does each ancestor whose last descendant it
         * is. */
        bool ends = goals[i].children == 0;
        for (uint32_t last = i; ends; last = goals[last].parent) {
            dd_append_byte(&w->block, goals[last].det);
            ends = dd_is_last_part(w->procrep, last);
        }
    }
}

static void append_body(writer *w, dd_output *out, const dd_body *body)
{
    w->block.size = 0;
    w->flags = body->flags;
    append_word(w, 's', body->file);
    dd_append_byte(&w->block, w->procrep->dialect == DD_6 ? w->flags : w->flags >> DD_WIDTH_SHIFT);
    append_fields(w, "T", body->table);
    append_fields(w, "H", body->head);
    append_goals(w, body->goals);
    dd_append_byte(&w->block, body->det);
    append_block(out, dd_gathered(&w->block));
}

void dd_append_block_of(dd_output *out, const dd_procrep *procrep, const dd_body *body)
{
    writer w = {.procrep = procrep, .block.task = out->task};
    append_body(&w, out, body);
    dd_free(w.block.data);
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
            dd_append_byte(out, 1);
            dd_append_label(out, &procrep->bodies[body].label);
            append_body(&w, out, &procrep->bodies[body]);
        }
        dd_append_byte(out, 0);
    }
    dd_append_byte(out, 0);
}
