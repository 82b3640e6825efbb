#!/usr/bin/env bash
# The page of mpit-report --html, as Chromium lays it out.
. t/lib/harness.sh
. t/lib/made-up-log.sh
command -v chromium >/dev/null || missing_all "chromium is not installed"
use_library mpich || done_testing
context=

browser() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
        --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --hide-scrollbars --user-data-dir="$scratch/profile")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    HOME=$scratch timeout 200 chromium "${flags[@]}" "$@" 2>"$scratch/browser.err"
}

shimmed 1 script exit >/dev/null 2>&1
cd "$scratch" || exit
made_up_log "$MPIT_HOME"/jobs/*.db 2.db 2 2
made_up_log 2.db 64.db 64 16
made_up_log 2.db 100000.db 100000 100
hostile_log 2.db hostile.db
for name in 2 64 100000 hostile; do mpit-report $name.db --html $name.html; done
mpit-report "$top/t/logs/version-1.db" --html old.html

cp "$top/t/browser/measure.html" .
browser --allow-file-access-from-files --dump-dom "file://$scratch/measure.html?2&64&100000&hostile&old" |
    grep -o '{"page":.*' >results
# those CONDITION: the renderings for which it holds.
those() { jq -c "select($1)" results; }

report_test "$(($(wc -l <results) != 15))" "five pages are rendered in three ways" "$(cat results browser.err)"
is "all five pictures are drawn" "$(those '.page != "old" and .drawn != "ranks timeline peers sizes cores"')" ''
is "none is wider than the screen" "$(those .scrolls)" ''
is "the colours follow the browser's setting" "$(those '.dark != (.scheme == "dark")')" ''
is "text has a contrast of 4.5 or more" "$(those '.contrast < 4.5')" ''
is "labels stay legible on a narrow screen" "$(those '.smallest < 11')" ''
is "and are clear of each other and of the edges" "$(those '.misplaced != []')" ''
is "nothing is loaded, and no text has become an element" "$(those '.foreign != 0')" ''
is "every link leads to a section" "$(those '.dead_links != 0')" ''
browser --print-to-pdf=64.pdf "file://$scratch/64.html" >/dev/null
like "it prints on a few sheets" "$(grep -ac '^<</Type /Page$' 64.pdf)" '^[2-6]$'
cd "$top" && done_testing
