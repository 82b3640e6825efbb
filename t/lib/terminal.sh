# shellcheck shell=bash
# A terminal for the tests of mpit-top: a tmux server of the script's own.
# shellcheck source=t/lib/harness.sh
. t/lib/harness.sh

terminal() { tmux -u -S "$scratch/tmux" -f /dev/null "$@"; }
trap 'terminal kill-server 2>/dev/null; clean_up' EXIT
terminal new-session -d -x 80 -y 24

# open_window COMMAND: runs it, and then prints its status and whether the terminal's modes changed.
open_window() {
    terminal new-window "modes=\$(stty -g); $1; echo status \$?; [ \$modes = \$(stty -g) ] && echo modes kept; read -r _"
}

press() { terminal send-keys "$@"; }
screen() { terminal capture-pane -p; }
# click COLUMN ROW, from 1: in both encodings, of which the terminal's description has one.
click() {
    press -l "$(printf '\033[<0;%d;%dM' "$1" "$2")"
    [[ $(tput -T "$(terminal show -gv default-terminal)" kmous) = *M ]] || return 0
    press -H 1b 5b 4d 20 "$(printf %x $((32 + $1)))" "$(printf %x $((32 + $2)))"
}
# shows REGEX: the screen matches, with ~ at the end of each line.
shows() { screen | tr '\n' '~' | grep -Eq "$1"; }
# wrapped REGEX: the same words, wherever the lines break, also in a box.
wrapped() { echo "${1// /[ ~│]+}"; }

# comes NAME REGEX: one test, that the screen comes to match.
comes() {
    await shows "$2"
    report_test $? "$1" "wanted /$2/ in:"$'\n'"$(screen)"
}
