#!/usr/bin/env bash
# The shells' completion scripts offer the right words.
source "$(dirname "$0")/support.sh"
PATH=$build/bin:$PATH
source "$repository/sim/cli/shell/lanewise.bash"

# offers LINE WORDS [WORDS IN ZSH]
offers() {
  local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=$' \t\n"\'><=;|&(:' COMPREPLY in_zsh
  _lanewise lanewise || true
  [[ ${COMPREPLY[*]} == "$2" ]] || fail "bash offers \"${COMPREPLY[*]}\" for \"$1\", not \"$2\""
  in_zsh=$(zsh -fc 'words=("${(@s: :)1}"); CURRENT=$#words; _files() {}
    compadd() { offered+=("${(@)@[${@[(i)--]}+1,-1]}") }; source $2; print -r -- $offered' \
    zsh "$1" "$repository/sim/cli/shell/_lanewise")
  [[ $in_zsh == "${3-$2}" ]] || fail "zsh offers \"$in_zsh\" for \"$1\", not \"${3-$2}\""
}

offers 'lanewise sw' sweep
offers 'lanewise run mand' mandelbrot
offers 'lanewise run bfs --fun' --functional
offers 'lanewise run bfs --gpu mi3' 'mi300a mi300x'
offers 'lanewise run bfs --set cu.wave_siz' cu.wave_size=
offers 'lanewise run bfs --set codegen.backend=' 'own llvm' 'codegen.backend=own codegen.backend=llvm'
offers 'lanewise compile a.cl --print-after struct' structurize
offers 'lanewise run bfs --json ' ''
offers 'lanewise run bfs -- --' ''
