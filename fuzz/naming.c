/* The names that reports show, and names that a user might type. */
#include <stdio.h>

#include "base/random.h"
#include "data/label.h"
#include "figures.h"

enum {
    NAME_ROOM = 397 /* With its terminator. A longer name is cut, and ends in an ellipsis. */
};

static void append_to(shown_name *name, const char *text)
{
    const size_t length = strlen(name->text);
    REQUIRE(length + strlen(text) < sizeof name->text);
    memcpy(name->text + length, text, strlen(text) + 1);
}

shown_name shown_string(dd_bytes string)
{
    shown_name name;
    if (dd_escape(string, name.text, NAME_ROOM) >= NAME_ROOM) {
        append_to(&name, "...");
    }
    return name;
}

const char *name_of_metric(dd_metric metric)
{
    static const char *const names[] = {"quanta", "call_seqs", "allocs", "words"};
    return names[metric];
}

shown_name name_of_function(const figures *f, size_t proc, bool is_clique)
{
    shown_name name = {""};
    append_to(&name, is_clique ? "(clique of " : "");
    append_to(&name, f->procs[proc].numbered.text);
    append_to(&name, is_clique ? ")" : "");
    return name;
}

static void append_with_semicolons_escaped(buffer *out, const char *name)
{
    for (const char *end = NULL; (end = strchr(name, ';')) != NULL; name = end + 1) {
        append(out, dd_slice(dd_bytes_of(name), 0, (size_t)(end - name)));
        append(out, dd_bytes_of("\\x3b"));
    }
    append(out, dd_bytes_of(name));
}

/* Names are alike if some export spells them the same. */
void name_procs(figures *f)
{
    buffer keys[MOST_IDS] = {{0}};
    for (size_t id = 1; id <= f->proc_count; id++) {
        shown_name *plain = &f->procs[id].plain;
        if (dd_label_name(&f->procs[id].label, plain->text, NAME_ROOM) >= NAME_ROOM) {
            append_to(plain, "...");
        }
        append_with_semicolons_escaped(&keys[id], plain->text + strspn(plain->text, " "));
    }
    for (size_t id = 1; id <= f->proc_count; id++) {
        proc_figures *proc = &f->procs[id];
        unsigned number = 1;
        for (size_t other = 1; other <= f->proc_count; other++) {
            if (other != id && dd_same_bytes(bytes_of(keys[other]), bytes_of(keys[id]))) {
                const int order = dd_compare_labels(&f->procs[other].label, &proc->label);
                number += order < 0 || (order == 0 && other < id);
            }
        }
        proc->numbered = proc->plain;
        if (number > 1) {
            char suffix[16];
            snprintf(suffix, sizeof suffix, " #%u", number);
            append_to(&proc->numbered, suffix);
        }
    }
    for (size_t id = 1; id <= f->proc_count; id++) {
        free(keys[id].data);
    }
}

shown_name name_with_number(const proc_figures *proc)
{
    shown_name name = proc->numbered;
    append_to(&name, strcmp(name.text, proc->plain.text) == 0 ? " #1" : "");
    return name;
}

bool is_short_for(const char *typed, const char *name)
{
    const size_t length = strlen(typed);
    if (strncmp(typed, name, length) != 0) {
        return false;
    }
    const char next = name[length];
    return next == '\0' || next == '/' || (strchr(typed, '/') && (next == '-' || next == '+'));
}

/* The length of what comes before the module, such as "Unify for ". */
static size_t lead_of(const proc_figures *proc)
{
    return proc->label.kind == DD_COMPILER_MADE ? strcspn(proc->plain.text, " ") + strlen(" for ")
                                                : 0;
}

shown_name typed_name(const figures *f, dd_random *random)
{
    const proc_figures *proc = &f->procs[1 + dd_below(random, (uint32_t)f->proc_count)];
    if (dd_chance(random, 15)) {
        return name_with_number(proc);
    }
    shown_name name = proc->plain;
    char *module = name.text + lead_of(proc);
    for (char *dot = NULL; (dot = strchr(module, '.')) != NULL && dd_chance(random, 50);) {
        memmove(module, dot + 1, strlen(dot + 1) + 1);
    }
    static const char *const endings[] = {"", "", "/", "/", "/", "-", "+", " ."};
    name.text[strcspn(name.text, endings[dd_below(random, DD_COUNT_OF(endings))])] = '\0';
    if (name.text[0] != '\0' && dd_chance(random, 8)) {
        name.text[dd_below(random, (uint32_t)strlen(name.text))] =
            dd_chance(random, 50) ? '\0' : 'f';
    }
    return name;
}
