# shellcheck shell=bash

# _profconv_paths -f|-d PREFIX
_profconv_paths() {
  compopt -o filenames 2>/dev/null
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$2")
}

# _profconv_words PREFIX WORD...
_profconv_words() {
  local word
  for word in "${@:2}"; do
    if [[ $word == "$1"* ]]; then COMPREPLY+=("$word"); fi
  done
}

_profconv() {
  local current=$2 previous=$3 verb=${1##*/} verb_at=0 i reply spec fields
  COMPREPLY=()
  # The verb is the command's own name, its first word, or the word after the last `then`.
  if [[ $verb == profconv ]]; then verb_at=1; fi
  for ((i = 1; i < COMP_CWORD; ++i)); do
    if [[ ${COMP_WORDS[i]} == 'then' ]]; then verb_at=$((i + 1)); fi
  done
  if ((verb_at > 0)); then verb=${COMP_WORDS[verb_at]-}; fi
  # Bash splits --name=value into three words.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi

  _profconv_options "$verb"
  for spec in "${reply[@]}"; do
    read -ra fields <<<"$spec"
    [[ ${fields[0]} == "$previous" ]] || continue
    case ${fields[1]} in
      flag) break ;;
      file) _profconv_paths -f "$current" ;;
      folder) _profconv_paths -d "$current" ;;
      choice) _profconv_words "$current" "${fields[@]:2}" ;;
    esac
    return 0
  done

  if [[ $current == -* ]]; then
    _profconv_words "$current" "${reply[@]%% *}"
  elif ((COMP_CWORD == verb_at)); then
    _profconv_verbs
    _profconv_words "$current" "${reply[@]%%:*}"
    if ((verb_at == 1)); then _profconv_paths -f "$current"; fi
  else
    _profconv_operands "$verb"
    _profconv_words "$current" "${reply[@]}" 'then'
    _profconv_paths -f "$current"
  fi
}
