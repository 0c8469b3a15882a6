# shellcheck shell=bash
# Bash completion. Commands, options and codes come from the tool itself.

_deepdata_words() {
    local tool=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
    if [ "$COMP_CWORD" = 1 ]; then
        "$tool" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'
        echo --help --version
    elif [[ $current == -* ]]; then
        "$tool" "$command" --help 2>/dev/null | sed -n 's/^  .... *\(--[a-z-]*\).*/\1/p'
    else
        case $command:$previous in
        explain:* | *:--allow) "$tool" explain | sed -n 's/^\([a-z][a-z0-9-]*\) .*/\1/p' ;;
        top:--by) echo call_seqs quanta allocs words calls contexts ;;
        *:--by) echo call_seqs quanta allocs words ;;
        validate:--format) echo text json github sarif ;;
        graph:--format) echo dot tree ;;
        export:--format) echo pprof folded callgrind ;;
        *:--ignore) echo quanta program ;;
        convert:--coverage) echo none ;;
        *:--coverage) echo none static dynamic ;;
        *:--dialect) echo 5b 5c 6 ;;
        *:--to | *:--version) echo 8 9 ;;
        esac
    fi
}

_deepdata() {
    mapfile -t COMPREPLY < <(compgen -W "$(_deepdata_words "$@")" -- "$2")
}

complete -o default -F _deepdata deepdata
