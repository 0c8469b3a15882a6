/* Verdicts as one log in SARIF 2.1.0, the format that code scanning services read. */
#include <ctype.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

#include "formats/verdict.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* In a message, braces make a placeholder unless they are doubled. Square brackets are plain text,
 * unless they could make a link as in "[text](target)". Then all are escaped, with any backslash
 * that could undo that. */
static json_t *message_of(const char *text)
{
    char *literal = must(malloc(2 * strlen(text) + 1));
    char *end = literal;
    const bool may_connect = strstr(text, "](") != NULL;
    for (; *text != '\0'; text++) {
        const char after_backslashes = text[strspn(text, "\\")];
        if (*text == '{' || *text == '}') {
            *end++ = *text;
        } else if (may_connect && (after_backslashes == '[' || after_backslashes == ']')) {
            *end++ = '\\';
        }
        *end++ = *text;
    }
    json_t *message = json_pack("{ss#}", "text", literal, (int)(end - literal));
    free(literal);
    return must(message);
}

/* This frees `text`. */
static json_t *message_from(char *text)
{
    json_t *message = message_of(text);
    free(text);
    return message;
}

static json_t *uri_of(const char *path)
{
    char *uri = must(malloc(sizeof "file://" + 3 * strlen(path)));
    char *end = stpcpy(uri, *path == '/' ? "file://" : "");
    for (const uint8_t *at = (const uint8_t *)path; *at != 0; at++) {
        const bool is_plain = isalnum(*at) || strchr("-._~/", *at) != NULL;
        end += is_plain ? sprintf(end, "%c", *at) : sprintf(end, "%%%02X", *at);
    }
    json_t *string = json_string(uri);
    free(uri);
    return string;
}

/* Returns an array of one location. Without a `place`, that is the whole file. A profile has no
 * lines, but code scanning shows no result without one. */
static json_t *locations_of(const char *path, const dd_place *place)
{
    json_t *region =
        place != NULL ? json_pack("{si sI sI}", "startLine", 1, "byteOffset",
                                  (json_int_t)place->offset, "byteLength", (json_int_t)place->size)
                      : NULL;
    return json_pack("[{s{s{so} so*}}]", "physicalLocation", "artifactLocation", "uri",
                     uri_of(path), "region", region);
}

/* Offsets, ids and counts change from run to run, so a finding is known by its file, its code, its
 * procedure and how many like it came before, which `seen` counts. GitHub reads only this key. */
static json_t *fingerprints_of(const verdict *v, const dd_finding *finding, json_t *seen)
{
    char *key =
        formatted("%s %s %s", dd_describe(finding->code)->name, v->name, finding->procedure);
    const json_int_t nth = json_integer_value(json_object_get(seen, key)) + 1;
    json_object_set_new_nocheck(seen, key, json_integer(nth));
    json_t *value = json_sprintf("%016" PRIx64 ":%" JSON_INTEGER_FORMAT,
                                 lzma_crc64((const uint8_t *)key, strlen(key), 0), nth);
    free(key);
    return json_pack("{so}", "primaryLocationLineHash", value);
}

/* The rules are listed in the order of their codes. */
static json_t *result_of(const verdict *v, const dd_finding *finding, json_t *seen)
{
    return json_pack("{ss si ss so so so so*}", "ruleId", dd_describe(finding->code)->name,
                     "ruleIndex", (int)finding->code, "level", dd_severity_name(finding->severity),
                     "message", message_from(message_with_note(v, finding)), "locations",
                     locations_of(v->name, &finding->place), "partialFingerprints",
                     fingerprints_of(v, finding, seen), "relatedLocations",
                     finding->other.offset != 0 ? locations_of(v->name, &finding->other) : NULL);
}

static json_t *notification_of(const verdict *v, dd_severity severity, char *text)
{
    return json_pack("{ss so so}", "level", dd_severity_name(severity), "message",
                     message_from(text), "locations", locations_of(v->name, NULL));
}

static void add_sarif(const verdict *v, json_t *kept)
{
    if (v->problem != NULL) {
        json_array_append_new(kept,
                              notification_of(v, DD_ERROR, formatted("%s", shown(v->problem))));
    }
    json_t *seen = json_object();
    for (size_t i = 0; i < v->findings.count; i++) {
        json_array_append_new(kept, result_of(v, &v->findings.items[i], seen));
    }
    json_decref(seen);
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        if (v->findings.omitted[code] > 0) {
            json_array_append_new(kept, notification_of(v, DD_NOTE,
                                                        formatted("%" PRIu64 " more %s not shown",
                                                                  v->findings.omitted[code],
                                                                  dd_describe(code)->name)));
        }
    }
}

static json_t *rules(void)
{
    json_t *list = json_array();
    for (dd_code code = 0; code < dd_known_code_count(); code++) {
        const dd_code_info *info = dd_describe(code);
        json_array_append_new(
            list, json_pack("{ss so so so s{ss}}", "id", info->name, "shortDescription",
                            message_of(info->meaning), "fullDescription",
                            message_from(formatted("%s %s", info->meaning, info->cause)), "help",
                            message_from(formatted("%s\n\n%s\n\n%s\n\n%s", info->meaning,
                                                   info->cause, info->mdprof, info->remedy)),
                            "defaultConfiguration", "level", dd_severity_name(info->severity)));
    }
    return list;
}

static void end_sarif(const tally *t, json_t *kept)
{
    json_t *results = json_array();
    json_t *notifications = json_array();
    for (size_t i = 0; i < json_array_size(kept); i++) {
        json_t *item = json_array_get(kept, i);
        json_array_append(json_object_get(item, "ruleId") != NULL ? results : notifications, item);
    }
    json_t *driver =
        json_pack("{ss ss so}", "name", "deepdata", "version", dd_version(), "rules", rules());
    json_t *invocation =
        json_pack("{sb si so}", "executionSuccessful", t->status != EXIT_NO_ANSWER, "exitCode",
                  (int)t->status, "toolExecutionNotifications", notifications);
    json_t *counts = json_pack("{sI sI sI}", "valid", (json_int_t)t->files[EXIT_FINE], "invalid",
                               (json_int_t)t->files[EXIT_INVALID], "not_checked",
                               (json_int_t)t->files[EXIT_NO_ANSWER]);
    print_json_line(standard_output,
                    json_pack("{ss ss s[{s{so} s[o] so s{so}}]}", "$schema", SCHEMA, "version",
                              "2.1.0", "runs", "tool", "driver", driver, "invocations", invocation,
                              "results", results, "properties", "tally", counts));
    print_tally(standard_error, t);
}

const verdict_format sarif_format = {add_sarif, end_sarif};
