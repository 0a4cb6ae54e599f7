#compdef kerf
# All that it offers comes from `kerf --complete`.

local program=${(Q)words[1]} offer
local -a answer offers
answer=("${(@f)$(${program/#\~/$HOME} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

case $answer[1] in
files) compset -P 1 '--*='; _files ;;
folders) compset -P 1 '--*='; _files -/ ;;
command*)
    local before=$((${answer[1]#* } + 1))
    shift $before words
    ((CURRENT -= before))
    _normal
    ;;
words)
    for offer in $answer[2,-1]; do
        offers+=("${${offer%%$'\t'*}//:/\\:}${${offer#*$'\t'}:+:${${offer#*$'\t'}//\\/\\\\}}")
    done
    _describe -V kerf offers
    ;;
*) return 1 ;;
esac
