#!/usr/bin/env bash
# Every command has --help, --version and a man page that lists all of its options.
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
done
context=
is "the man pages are well formed" "$(mandoc -Tlint man/*)" ""
done_testing
