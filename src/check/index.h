/* Where each id is defined and what it links to, for the rules that look across records. */
#ifndef DD_CHECK_INDEX_H
#define DD_CHECK_INDEX_H

#include "check/checker.h"
#include "data/gaps.h"

typedef struct {
    size_t offset;     /* Of its first record; 0 if it has none. */
    uint32_t link;     /* A CSD's or CSS's callee; a PD's PS; a PS's place in `shapes`. */
    uint32_t owner;    /* The first PD that lists a CSD, or the first PS that lists a CSS. */
    uint32_t blamed;   /* For a PS or CSS, the wrong value that it was last reported with. */
    uint8_t call_kind; /* Of a CSS, or of a CSD's slot. */
    bool mentioned : 1;
    bool ran : 1;      /* A PS that a PD names. */
    bool reported : 1; /* Its absence has been reported. */
    bool broken : 1;   /* A CSD that leads astray, or a PD that has or has lost one. */
} dd_item;

/* The owner of what a record lists when that record's own id is at fault. */
#define DD_SOME_OWNER UINT32_MAX

typedef struct {
    dd_item *items;
    size_t length;
    uint64_t defined; /* How many ids have a record. */
    uint64_t highest; /* The highest of them. */
    uint64_t missing; /* How many are mentioned and have none. */
    uint64_t size;    /* The size that ids are judged by, which causes.c settles. */
    bool faulty;      /* A record of this kind has a bad or repeated id. */
} dd_table;

typedef struct {
    size_t first_site; /* In `site_ids`. */
    size_t site_count;
    size_t point_count;
} dd_shape;

typedef struct {
    dd_checker *checker;
    dd_gaps gaps;
    bool undecodable; /* Some record outside the gaps does not decode. */
    bool doubled;     /* Some id has two records. */
    bool lossy;       /* A reported cause explains why records are missing. */
    uint64_t most_id; /* No file of this size can have a higher id. */
    dd_table tables[DD_KIND_COUNT];
    dd_shape *shapes;
    size_t shape_count;
    uint32_t *site_ids;
    size_t site_id_count;
    uint64_t nameless; /* PSs that ran and have no record. */
    uint64_t breaks;   /* Calls that are lost or lead astray. */
} dd_index;

dd_index dd_build_index(dd_checker *checker, dd_gaps gaps);
void dd_index_free(dd_index *index);

/* NULL if nothing is known of this id. */
static inline dd_item *dd_item_of(const dd_index *index, dd_kind kind, uint64_t id)
{
    const dd_table *table = &index->tables[kind];
    return id != 0 && id < table->length ? &table->items[id] : NULL;
}

/* NULL if this id has no record. */
static inline dd_item *dd_defined(const dd_index *index, dd_kind kind, uint64_t id)
{
    dd_item *item = dd_item_of(index, kind, id);
    return item != NULL && item->offset != 0 ? item : NULL;
}

/* As much of a defined record as dd_blame needs. */
static inline dd_record dd_stub_of(const dd_index *index, dd_kind kind, uint64_t id)
{
    return (dd_record){.kind = kind, .id = id, .place = {index->tables[kind].items[id].offset, 0}};
}

/* A dd_procedure_finder whose context is an index. */
size_t dd_procedure_offset(const void *context, dd_kind kind, uint64_t id);

/* The name of a record's procedure, or failing that the id of its PS. */
dd_excerpt dd_procedure_name(const dd_index *index, dd_kind kind, uint64_t id);

/* causes.c: reports what befell the file as a whole, and settles `lossy` and each `size`. */
void dd_check_causes(dd_index *index);

/* ids.c. The first returns whether the record is the one that defines its id. */
bool dd_check_ids(dd_index *index, const dd_record *record);
void dd_check_tables(dd_index *index);

/* shapes.c */
void dd_check_shape(dd_index *index, const dd_record *record);

/* graph.c */
void dd_check_graph(dd_index *index);

#endif
