/* Validation says what a file is, has it read and held to the rules, and names a conversion or the
 * one wrong byte if that explains the findings. */
#include "check/validate.h"

#include "check/identify.h"
#include "check/rules.h"
#include "data/first_line.h"
#include "deepdata/check.h"

enum {
    /* Without its first line, a file needs this many records, and as many again for each gap that
     * is not at one of its ends. */
    LEAST_RECORDS = 4,
    /* The searches in a damaged file share one budget, so that no small input is slow. It comes to
     * about a quarter of a second, or to several readings of a large file. */
    LEAST_BUDGET = 24 << 20,
    BUDGET_A_BYTE = 6,
    PATIENCE = 32, /* Where giving up would lose data, the budget is this many times as large. */
};

static void report_conversion(dd_finding_log *log, dd_conversion conversion)
{
    static const char *const messages[] = {
        [DD_TO_CRLF] =
            "lines end in CR LF: the file went through CRLF conversion, as if it were text",
        [DD_TO_UTF8] = "the file was read as Latin-1 text and saved as UTF-8",
        [DD_TO_REPLACED] =
            "the file was read as text, and its bytes that were not UTF-8 became U+FFFD",
        [DD_TO_UTF16] = "the file was saved as UTF-16 text, as by redirecting it in PowerShell",
    };
    dd_add_finding(log, conversion.kind == DD_TO_CRLF ? DD_CRLF : DD_TEXT_CONVERSION,
                   conversion.symptom, "%s", messages[conversion.kind]);
}

static void report_header_fault(dd_finding_log *log, dd_bytes input)
{
    dd_header header;
    dd_fault fault;
    dd_decode_header(input, &header, &fault, NULL);
    if (fault.code == DD_COUNT_TOO_LARGE && fault.value <= UINT16_MAX) {
        fault.code = DD_TRUNCATED; /* A program name can be that long. */
    }
    dd_introduce(dd_add_fault(log, &fault), "in the header, ");
}

/* Whether a file whose start is damaged has enough records to be a profile at all. Where bytes were
 * replaced as text, gaps are to be expected. */
static bool has_body(const dd_reading *r, bool was_text)
{
    const dd_bytes start =
        dd_slice(r->input, 0, dd_min(r->input.size, 3 * dd_first_line_size(r->input)));
    const bool has_part_of_header = dd_find(start, 0, "profiler data") < start.size ||
                                    dd_find(start, 0, "data version") < start.size ||
                                    (!r->totals_lost && r->records[DD_PD] > 0);
    const uint64_t found = r->records[DD_CSD] + r->records[DD_PS];
    const uint64_t all = found + r->records[DD_PD] + r->records[DD_CSS];
    const uint64_t needed = LEAST_RECORDS * (was_text ? 1 : dd_max(r->gap_count, 2) - 1);
    return has_part_of_header ? found > 0 : found >= LEAST_RECORDS / 2 && all >= needed;
}

/* One damaged byte can imitate the first line of 2001, or that of another version. */
static bool may_imitate_other_version(dd_bytes input)
{
    return !dd_has_prefix(input, DD_DATA_MAGIC) || dd_may_be_damaged_version(input);
}

/* The oldest formats have CSDs and PDs much like today's, but other PSs, other totals and no
 * call_seqs. */
static bool has_present_format(const dd_reading *r)
{
    return r->records[DD_PS] > 1 ||
           (r->records[DD_CSD] > 0 && (!r->totals_lost || r->call_seqs >= r->records[DD_CSD]));
}

/* A first line that is not the expected one may be damaged, or may say what else the file is. */
static void check_unless_foreign(dd_finding_log *log, dd_bytes input, unsigned how,
                                 dd_checked *checked)
{
    dd_finding_log identity = {.task = log->task};
    const bool has_first_line = dd_identify(&identity, input, &dd_data_file);
    const dd_code code = has_first_line ? DD_NOT_A_PROFILE : identity.items->code;
    const bool may_be_other =
        (code == DD_OLD_VERSION || code == DD_NEW_VERSION) && may_imitate_other_version(input);
    if (code == DD_NOT_A_PROFILE || may_be_other) {
        dd_evidence evidence = {0};
        checked->reading = dd_read_for_rules(
            log->task, input, (how & DD_WITH_NUMBERS) != 0 ? DD_EVERYTHING : DD_STATICS_ONLY,
            &evidence);
        const dd_reading *r = &checked->reading;
        const bool header_decodes = dd_decode_header(input, &(dd_header){0}, &(dd_fault){0}, NULL);
        if (header_decodes ||
            (has_body(r, (how & DD_WAS_TEXT) != 0) && (!may_be_other || has_present_format(r)))) {
            dd_apply_rules(log, checked, &evidence);
            return;
        }
        dd_evidence_free(&evidence);
        dd_reading_free(&checked->reading);
    }
    *log = identity;
    if (has_first_line) {
        report_header_fault(log, input);
    }
}

dd_checked dd_check_file(dd_finding_log *log, dd_bytes input, unsigned how)
{
    dd_checked checked = {0};
    log->task->budget = (LEAST_BUDGET + BUDGET_A_BYTE * (uint64_t)input.size) *
                        ((how & DD_PATIENTLY) != 0 ? PATIENCE : 1);
    check_unless_foreign(log, input, how, &checked);
    checked.verdict = dd_verdict(log);
    const bool is_foreign = log->kept[DD_WRONG_FILE] + log->kept[DD_COMPRESSED] +
                                log->kept[DD_OLD_VERSION] + log->kept[DD_NEW_VERSION] >
                            0;
    const dd_conversion conversion =
        checked.verdict == DD_INVALID && !is_foreign
            ? dd_find_conversion(log->task, input, checked.reading.profile != NULL)
            : (dd_conversion){0};
    if (conversion.kind != DD_NOT_CONVERTED) {
        dd_reading_free(&checked.reading);
        dd_free(log->items);
        *log = (dd_finding_log){.task = log->task};
        checked.conversion = conversion.kind;
        report_conversion(log, conversion);
    }
    return checked;
}

dd_profile *dd_check_and_load(dd_finding_log *log, dd_bytes input)
{
    dd_checked checked = dd_check_file(log, input, DD_WITH_NUMBERS);
    dd_profile *profile = checked.verdict == DD_OK ? checked.reading.profile : NULL;
    checked.reading.profile = profile != NULL ? NULL : checked.reading.profile;
    dd_reading_free(&checked.reading);
    return profile;
}

dd_correction dd_correct_file(const dd_finding_log *log, const dd_checked *checked)
{
    /* These findings already say what the header should be. */
    const bool header_is_enough =
        log->kept[DD_TABLE_SIZE] + log->kept[DD_WRONG_LAYOUT] == log->count;
    if (checked->verdict != DD_INVALID || checked->reading.profile == NULL || header_is_enough) {
        return (dd_correction){.kind = DD_NO_EDIT};
    }
    return dd_find_correction(&checked->reading, &checked->suspects, dd_is_whole);
}

void dd_report_correction(dd_finding_log *log, const dd_checked *checked)
{
    const dd_bytes input = checked->reading.input;
    const dd_correction edit = dd_correct_file(log, checked);
    if (edit.kind == DD_NO_EDIT) {
        return;
    }
    dd_finding *first = dd_keep_first_error(log);
    if (edit.offset - first->place.offset >= first->place.size || first->code == DD_DAMAGED_START) {
        const bool other_is_free =
            first->other.offset == 0 || edit.offset - first->other.offset < first->other.size;
        first->other = other_is_free && first->place.offset > 0 ? first->place : first->other;
        first->place = (dd_place){edit.offset, 1};
    }
    dd_amend(first, "; one edit makes the file whole: ");
    if (edit.kind == DD_REPLACE_BYTE) {
        dd_amend(first, "byte %zu (0x%zx) should be %02x, not %02x", edit.offset, edit.offset,
                 edit.byte, input.data[edit.offset]);
    } else if (edit.kind == DD_DELETE_BYTE) {
        dd_amend(first, "byte %zu (0x%zx) should not be there", edit.offset, edit.offset);
    } else {
        dd_amend(first, "%02x is missing before byte %zu (0x%zx)", edit.byte, edit.offset,
                 edit.offset);
    }
}

static dd_status validate(dd_task *task, dd_bytes input, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_checked checked = dd_check_file(&log, input, 0);
    if (findings != NULL) {
        dd_report_correction(&log, &checked);
    }
    return dd_hand_over(&log, findings);
}

dd_status dd_validate(dd_bytes input, dd_findings *findings, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, validate(task, input, findings));
}

static dd_status load(dd_task *task, dd_bytes input, dd_profile **profile, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_profile *loaded = dd_check_and_load(&log, input);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (loaded != NULL) {
        dd_keep_profile(loaded);
        *profile = loaded;
    }
    return verdict;
}

dd_status dd_load(dd_bytes input, dd_profile **profile, dd_findings *findings,
                  const dd_options *options)
{
    *profile = NULL;
    DD_RETURN_AS_TASK(options, findings, load(task, input, profile, findings));
}
