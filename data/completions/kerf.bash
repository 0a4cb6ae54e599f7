# Completion for kerf. All that it offers comes from `kerf --complete`.
# shellcheck shell=bash

# Sets `words` to those up to the cursor, and `starts` to the place of each in COMP_WORDS, which
# also breaks them at = and :.
_kerf_read_words() {
    local line=${COMP_LINE:0:COMP_POINT} i blanks
    for ((i = 0; i <= COMP_CWORD; i++)); do
        blanks=${line%%[![:space:]]*}
        if [[ -n $blanks || $i == 0 ]]; then
            words+=("") starts+=("$i")
        fi
        line=${line:${#blanks}}
        words[-1]+=${line:0:${#COMP_WORDS[i]}}
        line=${line:${#COMP_WORDS[i]}}
    done
    words=("${words[@]//[\\\"\']/}")
}

_kerf() {
    local words=() starts=() answer offer
    _kerf_read_words
    mapfile -t answer < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    command*)
        local first=$((${answer[0]#* } + 1))
        if declare -F _command_offset >/dev/null; then
            _command_offset "${starts[first]}"
        elif ((first == ${#words[@]} - 1)); then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        else
            compopt -o default
        fi
        ;;
    words)
        local kept=${words[-1]%"$2"}
        for offer in "${answer[@]:1}"; do
            # A second Tab only lists, so there the descriptions can be shown.
            if ((COMP_TYPE == 63 && ${#answer[@]} > 2)); then
                printf -v offer '%-18s %s' "${offer%%$'\t'*}" "${offer#*$'\t'}"
            fi
            offer=${offer%%$'\t'*}
            COMPREPLY+=("${offer#"$kept"}")
        done
        ;;
    esac
}

complete -F _kerf kerf
