_profconv() {
  local verb=$service verb_at=1
  local -a reply verbs operands
  # The verb is the command's own name, its first word, or the word after the last `then`.
  [[ $verb == profconv ]] && verb_at=2
  local then_at=${${words[1,CURRENT-1]}[(I)then]}
  (( then_at > 1 )) && verb_at=$(( then_at + 1 ))
  (( verb_at > 1 )) && verb=$words[verb_at]

  _profconv_verbs
  verbs=($reply)
  if (( CURRENT == verb_at )) && [[ $PREFIX != -* ]]; then
    local result=1
    _describe -t verbs verb verbs && result=0
    (( verb_at == 2 )) && _files && result=0
    return result
  fi
  if (( ${${verbs%%:*}[(Ie)$verb]} )); then
    shift $(( verb_at - 1 )) words
    (( CURRENT -= verb_at - 1 ))
  fi
  _profconv_operands $verb
  operands=($reply then)
  _profconv_options $verb
  _arguments -s -S $reply "*: :_alternative 'words:word:($operands)' 'files:profile:_files'"
}

_profconv "$@"
