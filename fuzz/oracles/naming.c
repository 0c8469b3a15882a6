/* The names that reports show, and names that a user might type. */
#include "oracles/figures.h"

static void append_to(shown_name *name, const char *text)
{
    const size_t length = strlen(name->text);
    REQUIRE(length + strlen(text) < sizeof name->text);
    memcpy(name->text + length, text, strlen(text) + 1);
}

shown_name shown_string(dd_bytes string)
{
    shown_name name = {""};
    append_to(&name, dd_name_from(string).text);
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

static dd_status take_names(dd_task *task, figures *f, const dd_profile *profile)
{
    const char *const *names = dd_frame_names(task, profile);
    for (size_t id = 1; id <= f->proc_count; id++) {
        proc_figures *proc = &f->procs[id];
        append_to(&proc->plain, dd_name_of(&proc->label).text);
        append_to(&proc->numbered, names[id]);
        require_safe_text(dd_bytes_of(names[id]), false);
        REQUIRE(dd_has_prefix(dd_bytes_of(names[id]), proc->plain.text));
        for (size_t other = 1; other < id; other++) {
            REQUIRE(strcmp(names[other], names[id]) != 0);
        }
    }
    return DD_OK;
}

dd_status name_procs(figures *f, const dd_profile *profile)
{
    DD_RETURN_AS_TASK(NULL, NULL, take_names(task, f, profile));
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
