/* Tarjan's algorithm with an explicit stack, since a profile can be a million calls deep. */
#include "data/digraph.h"

typedef struct {
    uint32_t vertex;
    uint32_t next_arc;
    uint32_t low; /* The lowest position of an open vertex that it is known to reach. */
} frame;

enum {
    UNSEEN = 0
};
#define CLOSED UINT32_MAX

typedef struct {
    dd_task *task;
    const dd_digraph *graph;
    dd_cliques cliques;
    uint32_t closed_count;
    uint32_t *position; /* By vertex: UNSEEN, CLOSED, or its place in `open` counting from 1. */
    uint32_t *open;
    uint32_t open_count;
    frame *path;
    size_t depth;
} search;

DD_INLINE void enter(search *s, uint32_t vertex)
{
    dd_tick(s->task, "finding cliques", s->closed_count + s->open_count, s->graph->vertex_count);
    s->open = dd_grow(s->task, s->open, (size_t)s->open_count + 1, sizeof *s->open);
    s->open[s->open_count++] = vertex;
    s->position[vertex] = s->open_count;
    s->path = dd_grow(s->task, s->path, s->depth + 1, sizeof *s->path);
    s->path[s->depth++] = (frame){vertex, s->graph->first[vertex], s->open_count};
}

static void close_clique(search *s, uint32_t head_position)
{
    while (s->open_count >= head_position) {
        const uint32_t member = s->open[--s->open_count];
        s->position[member] = CLOSED;
        s->cliques.of[member] = s->cliques.count;
        s->cliques.members[s->closed_count++] = member;
    }
    s->cliques.count++;
}

static void lower(frame *f, uint32_t position)
{
    f->low = position < f->low ? position : f->low;
}

DD_INLINE void search_from(search *s, uint32_t start)
{
    enter(s, start);
    while (s->depth > 0) {
        frame *top = &s->path[s->depth - 1];
        if (top->next_arc < s->graph->first[top->vertex + 1]) {
            const uint32_t target = s->graph->target[top->next_arc++];
            if (s->position[target] == UNSEEN) {
                enter(s, target);
            } else {
                lower(top, s->position[target]);
            }
            continue;
        }
        s->depth--;
        if (top->low == s->position[top->vertex]) {
            close_clique(s, top->low);
        } else {
            lower(top - 1, top->low);
        }
    }
}

dd_cliques dd_find_cliques(dd_task *task, const dd_digraph *graph)
{
    const uint32_t count = graph->vertex_count;
    search s = {.task = task, .graph = graph};
    s.cliques.of = dd_alloc(task, count, sizeof *s.cliques.of);
    s.cliques.members = dd_alloc(task, count, sizeof *s.cliques.members);
    s.position = dd_alloc(task, count, sizeof *s.position);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (s.position[vertex] == UNSEEN) {
            search_from(&s, vertex);
        }
    }
    dd_free(s.position);
    dd_free(s.open);
    dd_free(s.path);
    return s.cliques;
}

void dd_digraph_free(dd_digraph *graph)
{
    dd_free(graph->first);
    dd_free(graph->target);
}

void dd_cliques_free(dd_cliques *cliques)
{
    dd_free(cliques->of);
    dd_free(cliques->members);
}
