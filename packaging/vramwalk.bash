# Completion for vramwalk. Commands, options, their choices and suites all come from the program itself.
# shellcheck shell=bash

_vramwalk() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$1" "$command" --help 2>/dev/null | sed -n 's/^  \(-h,\)\{0,1\}\(--[a-z-]*\).*/\2/p')
  elif [[ $before =~ ^--[a-z-]+$ ]]; then
    choices=$("$1" "$command" --help 2>/dev/null | sed -n "s/^  $before \([^ ]*|[^ ]*\).*/\1/p" | tr '|' ' ')
  elif [[ $before == run || $before == suites ]]; then
    choices=$("$1" suites | cut -d ' ' -f 1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _vramwalk vramwalk
