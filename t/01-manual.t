#!/usr/bin/env bash
# The manual has every command, option and variable of the environment, and leads nowhere that is not.
. t/lib/harness.sh

for path in "$build"/bin/*; do
    name=${path##*/} context="${path##*/}: "
    like "--version" "$("$name" --version)" "^$name \(mpit\) [0-9.]+$"
    fails "a wrong option" 2 "no option --nonsense.*$name --help" "$name" --nonsense
    page=$(mandoc -Tascii "man/$name.1" | sed 's/.\x08//g')
    undocumented=$("$name" --help | sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p' | while read -r option; do
        [[ $page == *"$option"* ]] || echo "$option"
    done)
    like "--help" "$("$name" --help)" "^usage: $name.*--version"
    is "its man page has every option" "$undocumented" ""
    ok "the overview has it" grep -q "^.BR $name (1)" man/mpit.7
    [ "$name" = mpitd ] || ok "and the README" grep -q "^| .*\`$name\`.* |" README.md
done
context=
fails "a misspelt option" 2 'no option --jobs; did you mean --job\?' mpit-top --jobs
fails "an ambiguous one" 2 'did you mean --start or --stop' mpit-set --st x
fails "a value that is not wanted" 2 '--json takes no value' mpit-log --json=1
is "the man pages are well formed" "$(mandoc -Tlint man/*)" ""
is "the overview has every variable of the environment" \
    "$(grep -rhoE '(env|switched_on|set_variable)\("MPIT_[A-Z_]+"' src | grep -o 'MPIT_[A-Z_]*' | sort -u | while read -r name; do
        grep -qw "$name" man/mpit.7 || echo "$name"
    done)" ""
is "every page that is named is there" \
    "$(sed 's/\\-/-/g' man/* ./*.md docs/*.md | grep -oE 'mpit[a-z-]* ?\([157]\)' | sed -E 's/ ?\((.)\)/.\1/' | sort -u | while read -r page; do
        [ -e "man/$page" ] || echo "$page"
    done)" ""
is "and every file that is linked to" \
    "$(grep -oE '\]\([^)#:]+' ./*.md docs/*.md t/README.md | while IFS=: read -r page link; do
        [ -e "${page%/*}/${link:2}" ] || echo "$page $link"
    done)" ""
is "the README leads to every page" "$(for page in docs/*.md; do grep -qF "($page)" README.md || echo "$page"; done)" ""
done_testing
