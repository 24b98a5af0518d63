# shellcheck shell=bash
# Completes commands and flags from the program's own --help, and anything else as a file.

_nebulastream_complete() {
  local program=$1 word=$2 earlier command=() commands choices
  commands=$("$program" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p')
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if grep -qxF -- "$earlier" <<<"$commands"; then
      command=("$earlier")
      break
    fi
  done

  if [[ $word == -* ]]; then
    choices=$("$program" "${command[@]}" --help 2>/dev/null |
      sed -n 's/^  \(-[a-z],\)\?\(--[a-z-]\+\).*/\2/p')
  elif ((${#command[@]} == 0)) && [[ $3 != -* ]]; then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _nebulastream_complete nebuli nes-coordinator nes-worker
