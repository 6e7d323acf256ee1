# shellcheck shell=bash
# Bash completion for itt-trace and itt-gpuview.

# The words that may follow a command, or a command's flag. For a flag, / stands for a file and -
# for any other value, and one that takes no value gives nothing.
_itt_trace_words() {
    case $1 in
    # @WORDS@
    esac
}

_itt_trace_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# --sample takes its value only after an equals sign.
_itt_trace_takes_next_word() {
    [[ $2 != --sample && $(_itt_trace_words "$1 $2") ]]
}

# Hands the rest of the line to the traced program's own completion, once that has begun.
_itt_trace_program() {
    local i
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        elif [[ ${COMP_WORDS[i + 1]} == = ]]; then
            ((i += 2))
        elif _itt_trace_takes_next_word "$1" "${COMP_WORDS[i]}"; then
            ((i += 1))
        elif [[ ${COMP_WORDS[i]} != -* ]]; then
            break
        fi
    done
    ((i < COMP_CWORD)) || [[ $i == "$COMP_CWORD" && $cur != -* && $split == false ]] || return 1
    _command_offset "$i"
}

_itt_trace() {
    local cur prev words cword split command=${1##*/} values
    _init_completion -s || return
    [[ $command == itt-gpuview ]] || ((cword == 1)) || command=${words[1]}
    [[ $command == @(record|causal) ]] && _itt_trace_program "$command" && return

    values=$(_itt_trace_words "$command $prev")
    if [[ $values == - && ($prev != --sample || $split == true) ]]; then
        COMPREPLY=()
    elif [[ $values && $values != [-/] ]]; then
        _itt_trace_offer "$values"
    elif [[ $command == itt-trace || $cur == -* ]]; then
        _itt_trace_offer "$(_itt_trace_words "$command")"
    elif [[ $command == control ]] && ((cword == 3)); then
        _itt_trace_offer "pause resume mark"
    else
        _filedir
    fi
}

complete -F _itt_trace itt-trace itt-gpuview
