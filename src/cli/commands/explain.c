#include "formats/findings.h"

static void print_json(const dd_code_info *info)
{
    print_json_line(standard_output,
                    json_pack("{ss ss sb ss ss ss ss}", "code", info->name, "severity",
                              dd_severity_name(info->severity), "allowable", info->allowable,
                              "meaning", info->meaning, "cause", info->cause, "mdprof",
                              info->mdprof, "remedy", info->remedy));
}

static void print_row(const dd_code_info *info)
{
    print("%-25s %-7s %s %s\n", info->name, dd_severity_name(info->severity),
          info->allowable && info->severity == DD_ERROR ? "*" : " ", info->meaning);
}

static void print_page(const dd_code_info *info)
{
    print("%s[%s]\n\nWhat it means\n  %s\n\nHow it comes about\n  %s\n\nWhat mdprof would do\n  "
          "%s\n\n"
          "What to do now\n  %s\n",
          dd_severity_name(info->severity), info->name, info->meaning, info->cause, info->mdprof,
          info->remedy);
    if (info->allowable && info->severity != DD_NOTE) {
        print("  --allow %s turns it into a note.\n", info->name);
    }
}

static exit_status explain(const arguments *args)
{
    const bool json = given(args, OPT_JSON);
    if (args->file_count == 0) {
        for (dd_code code = 0; code < dd_known_code_count(); code++) {
            (json ? print_json : print_row)(dd_describe(code));
        }
        print("%s", json ? "" : "\n* An error that --allow accepts, as it does every warning.\n");
        return EXIT_FINE;
    }
    const dd_code_info *info = dd_describe(dd_code_named(args->files[0]));
    if (info == NULL) {
        return complain("there is no code '%s'; 'deepdata explain' lists them",
                        shown(args->files[0]));
    }
    (json ? print_json : print_page)(info);
    return EXIT_FINE;
}

const command explain_command = {
    .name = "explain",
    .run = explain,
    .operands = "[CODE]",
    .most_files = 1,
    .options = OPT(JSON),
    .summary = "Say what a finding means and what to do, or list all codes.",
    .example = "deepdata explain writer-interrupted",
};
