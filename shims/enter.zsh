# The tests with which enter.sh looks at zsh. enter.bash says what each is for.

lictor_traps=
{ ERRNO=0 && \builtin trap && (( ERRNO == 0 )) } 2>/dev/null 1</dev/null || lictor_traps=1

lictor_leaves() {
  for lictor_name; do
    (( ! ${+functions[$lictor_name]} )) || return 1
    (( ! ${+aliases[$lictor_name]} )) || lictor_repeats "$lictor_name" "${aliases[$lictor_name]}" || return 1
  done
}

lictor_carries() {
  if (( ${+functions[$1]} )); then
    lictor_text=${functions[$1]}
    [[ ${+aliases[$1]} == 0 && $lictor_text == *"$2"* ]] && lictor_functions+=$'\n'"$1() {"$'\n'$lictor_text$'\n}'
  else
    lictor_leaves "$1" && lictor_starts "$1"
  fi
}

lictor_starts() {
  for lictor_name; do
    (( ${+builtins[$lictor_name]} + ${reswords[(Ie)$lictor_name]} == 0 )) && [[ ${lictor_name:c} == /* ]] || return 1
  done
}

lictor_exports() {
  for lictor_name; do
    case ${(tP)lictor_name-} in
      '' | scalar-export | scalar-export-special | scalar-tied-export-special) ;;
      *) return 1 ;;
    esac
  done
}

lictor_finds() {
  [[ ${1:c} == "$1" || ${1:c} -ef $2 ]]
}

lictor_leads() {
  [[ ${1:c} == "$2" ]]
}

lictor_is_usual() {
  [[ -z ${CDPATH-}${LC_COLLATE-}${REPORTTIME-} && ${IFS-} == $' \t\n\0' ]] || return 1
  # zsh calls these by itself.
  (( ${#galiases} + ${#saliases} + ${+chpwd_functions} + ${+zshexit_functions} == 0 )) || return 1
  [[ -z ${functions[(i)chpwd*]}${functions[(i)zshexit*]}${functions[(i)TRAP*]} ]] || return 1
  # With these a shell shows its script, ends early, takes a variable for a folder, or parses in another way.
  for lictor_name in xtrace verbose errexit errreturn restricted cdablevars monitor localoptions rcquotes shglob kshglob \
    ignorebraces ignoreclosebraces cshjunkieloops cshjunkiequotes; do
    [[ ! -o $lictor_name ]] || return 1
  done
  [[ -z $lictor_traps ]]
}

lictor_skip_profile() {
  # These say how zsh was started.
  lictor_fixed=(interactive shinstdin stdin singlecommand onecmd zle login privileged)
  lictor_on=(${(k)options[(R)on]}) lictor_off=(${(k)options[(R)off]})
  lictor_on=(${lictor_on:|lictor_fixed}) lictor_off=(${lictor_off:|lictor_fixed})
  export LICTOR_OPTIONS="unsetopt $lictor_off; setopt $lictor_on"
  LICTOR_OPTIONS+=$lictor_functions
  lictor_flags=(-f -c) lictor_script=$lictor_short
}
