# Sourced by an agent's bash or zsh. Its argument is a ticket, or is empty and followed by the conversation's id. The shell
# hands its whole script over to lictor-sh, which runs that script again in the same kind of shell. The second time round,
# this file lets the script go on.
# `lictor_bin`, `lictor_tickets` and `lictor_entry`, this file's quoted path, are set above when it is installed.
# Some options have a shell remark on what is done here, as zsh's `warncreateglobal` does. That is kept from the output.

case :$PATH: in *:"$lictor_bin":*) ;; *) PATH=$PATH:$lictor_bin ;; esac

if [ -n "${LICTOR_ENTERED-}" ]; then
  [ -z "${LICTOR_OPTIONS-}" ] || eval "$LICTOR_OPTIONS"
  # A profile that adds to PATH only once has found its exported mark, and left that out this time.
  [ "${LICTOR_PATH-$PATH}" = "$PATH" ] || PATH=$LICTOR_PATH
  # No longer exported, so that an agent started by this command gets a wrapper of its own.
  unset LICTOR_ENTERED LICTOR_OPTIONS LICTOR_PATH LICTOR_PLAN
  unset lictor_bin lictor_tickets lictor_entry lictor_script lictor_options
  case $- in *a*) set +a && LICTOR_ENTERED=1 && set -a ;; *) LICTOR_ENTERED=1 ;; esac
  return 0
fi 2>/dev/null

{ lictor_script=${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING-}} lictor_options=$-; } 2>/dev/null
# A shell that was given its command some other way cannot be started again.
if [ -z "$lictor_script" ] || [ ! -x "$lictor_bin/lictor-sh" ] || [[ $lictor_script != *"${1-}"* ]]; then
  unset lictor_bin lictor_tickets lictor_entry lictor_script lictor_options
  return 0
fi

# A profile's `set -a` would export all that follows. The next shell reads that profile again.
set +a

{ lictor_plan= lictor_functions= lictor_short=$lictor_script lictor_id=${1:-${2-}}; } 2>/dev/null
if [ -n "${BASH_EXECUTION_STRING-}" ]; then
  lictor_shell=$BASH lictor_tests=bash
  shopt -q login_shell && lictor_flags=(-lc) || lictor_flags=(-c)
  [ "${BASH_VERSINFO-0}" -ge 5 ] && [[ $- == *h* ]] || lictor_tests=
else
  lictor_shell=${ZSH_ARGZERO#-} lictor_tests=zsh
  [[ -o login ]] && lictor_flags=(-lc) || lictor_flags=(-c)
  [[ ! -o ksharrays && $lictor_shell == /* ]] || lictor_tests=
fi 2>/dev/null

# Whether Claude Code's script runs this very word. If so, `lictor_short` is that script without its preamble.
lictor_evaluates() {
  for lictor_input in ' < /dev/null' ''; do
    lictor_short=" && eval $1$lictor_input && pwd -P >| ${lictor_script##*' && pwd -P >| '}"
    [[ $lictor_script == *"$lictor_short" ]] || continue
    lictor_short="lictor-sh() { . $lictor_entry; }; :$lictor_short"
    return 0
  done
  return 1
}

# Whether an alias only adds flags, as `ls --color=auto` does, and can be put in front of the short script.
lictor_repeats() {
  [[ $2 == "$1 -"* && $1$2 != *[!A-Za-z0-9\ =,_-]* && $lictor_short != "$lictor_script" ]] &&
    lictor_short="alias $1='$2'; $lictor_short"
}

# The hook may have left tests beside the ticket. They call those functions and those of enter.bash or enter.zsh, and may
# set `lictor_plan`. src/runtime/prepared/terms.ts writes them.
if [[ $lictor_options != *a* && -n $lictor_tests && $lictor_id != */* && -O $lictor_tickets/$lictor_id.sh ]]; then
  . "${lictor_bin%/*}/enter.$lictor_tests"
  . "$lictor_tickets/$lictor_id.sh"
fi 3>&2 2>/dev/null
export LICTOR_PATH="$PATH"
[ -z "$lictor_plan" ] || export LICTOR_PLAN="$lictor_plan"
exec "$lictor_bin/lictor-sh" --handover "$lictor_shell" "${lictor_flags[@]}" "$lictor_script"
