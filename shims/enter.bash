# The tests with which enter.sh looks at a bash 5. See src/runtime/prepared/terms.ts.

# A function does not see every trap. With nothing to list, `trap` does not notice that it cannot write. The next shell
# inherits ignored signals.
lictor_traps=
\builtin trap 2>/dev/null >&- || [[ $(\builtin trap) =~ ^(trap\ --\ \'\'\ SIG[A-Z0-9]+$'\n'?)+$ ]] || lictor_traps=1

# Whether each name is neither a function nor an alias that the next shell would lack.
lictor_leaves() {
  for lictor_name; do
    if \builtin declare -F -- "$lictor_name"; then return 1; fi
    [[ ! ${BASH_ALIASES[$lictor_name]+set} ]] || lictor_repeats "$lictor_name" "${BASH_ALIASES[$lictor_name]}" || return 1
  done >/dev/null
}

# Whether a name is a program's, or that of a function with this mark, which the next shell is then given.
lictor_carries() {
  if \builtin declare -F -- "$1" >/dev/null; then
    lictor_text=$(\builtin declare -f -- "$1")
    [[ ! ${BASH_ALIASES[$1]+set} && $lictor_text == *"$2"* ]] && lictor_functions+=$'\n'$lictor_text
  else
    lictor_leaves "$1" && lictor_starts "$1"
  fi
}

# Whether each name stands for a program on PATH. A profile may have a handler for one that is missing.
lictor_starts() {
  for lictor_name; do
    \builtin hash -- "$lictor_name" && [[ ${BASH_CMDS[$lictor_name]-} == /* ]] || return 1
  done 2>/dev/null
}

# Whether each variable is unset, or reaches the next shell as it is.
lictor_exports() {
  for lictor_name; do
    ! \builtin declare -p -- "$lictor_name" || [[ ${!lictor_name+set} && ${!lictor_name@a} == x ]] || return 1
  done >/dev/null 2>&1
}

# Whether a name stands for this file, if it stands for any.
lictor_finds() {
  ! \builtin hash -- "$1" 2>/dev/null || [[ ${BASH_CMDS[$1]:-$2} -ef $2 ]]
}

# Whether a name that `lictor_starts` has found leads to this very path.
lictor_leads() {
  [[ ${BASH_CMDS[$1]-} == "$2" ]]
}

# Whether no trap or setting could change a plain command.
lictor_is_usual() {
  [[ -z ${CDPATH-}${GLOBIGNORE-}${EXECIGNORE-}${BASH_ENV-}${LC_COLLATE-} && ${IFS-} == $' \t\n' && $- == *B* ]] || return 1
  # Setting the options, as Claude Code's preamble does, leaves this variable at the shell's own version.
  [[ -z ${BASH_COMPAT-} || $BASH_COMPAT == "${BASH_VERSINFO[0]}${BASH_VERSINFO[1]}" ]] || return 1
  for lictor_name in ${SHELLOPTS//:/ }; do
    case $lictor_name in
      braceexpand | hashall | interactive-comments | monitor | pipefail | noclobber | noglob | physical | emacs | vi) ;;
      *) return 1 ;;
    esac
  done
  # A login shell reads a file of the user's on `exit`.
  [[ $lictor_script != *exit* ]] || ! \builtin shopt -q login_shell || return 1
  [[ -z $lictor_traps ]]
}

# Has the next shell read no profile, and take this one's options.
lictor_skip_profile() {
  export LICTOR_OPTIONS="shopt -u \${BASHOPTS//:/ }; shopt -s ${BASHOPTS//:/ }; set -o ${SHELLOPTS//:/ -o }$lictor_functions"
  lictor_flags=(--norc -c) lictor_script=$lictor_short
}
