#!/usr/bin/env bash
# mpit-report --html: what the page says, and how it is written. t/87-page-browser.t renders it.
. t/lib/harness.sh
. t/lib/made-up-log.sh
page=$scratch/page.html log=$scratch/log.db

# section ID: its text, with that of the pictures' tips.
section() { sed -n "/<section id=\"$1\">/,/<\/section>/p" "$page" | sed 's/<[^>]*>/ /g' | tr -s ' \n' ' '; }
write() { run mpit-report "$1" --html "$page"; }
is_whole() { [ "$status $err $(tail -n 1 "$page")" = "0  </html>" ]; }

use_library openmpi || done_testing
context=
start_pulse 2
mpit-set coll_tuned_bcast_algorithm=binomial --comm world >/dev/null
let_it_run
write "$job"
like "a running job" "$status $(cat "$page")" "^0 .*Job $job .* 2 ranks on 1 host .* running"
has_early_totals() { mpit-log show "$job" --json --samples | jq -e '[.call_samples[].time] | unique | length > 2 and last - first < 29'; }
ok "its totals are kept before the log is next written" await has_early_totals
stop_job
write "$job"
like "a real job's ranks" "$(section ranks)" 'Rank 1: [0-9]+% in own code, [0-9]+% in MPI'
like "its run" "$(section timeline)" 's: [0-9.k]+ calls each second'
like "its change" "$(section timeline)" 'coll_tuned_bcast_algorithm: ignore \(0\) -&#62; binomial \(6\) applied on world'
like "its calls" "$(section sites) $(section sizes)" 'MPI_Allreduce.*MPI_Allreduce: [0-9.k]+ calls of'
like "its CPUs" "$(section cores)" 'rank 1: CPUs [0-9]'
like "its settings" "$(section settings)" 'OMPI_MCA_pml =ob1 (used|read)'
real=$(echo "$MPIT_HOME"/jobs/*.db)

made_up_log "$real" "$log" 64 16
write "$log"
like "efficiency" "$(section efficiency)" 'Parallel efficiency .* 55% Load balance .* 63% Communication .* 88%'
like "time by rank" "$(section ranks)" 'Rank 22 \(node0001\) spent the most time in its own code, 88%.*Rank 16: 8[0-8]% in own code, 1[2-9]% in MPI; waiting for a CPU: 49%'
like "a change is marked 15 minutes into 40" "$(cat "$page")" '<line class="change" x1="37.50%"'
like "the run before and after it" "$(section timeline)" ' 14 min 0 s to 14 min 30 s: 2[0-4]% in MPI_Allreduce.* 16 min 0 s to 16 min 30 s: 1[1-4]% in MPI_Allreduce'
like "sites, the costliest first" "$(section sites)" 'MPI_Waitall at ocean.c:97 in exchange_halo 19.2M 1[67]% MPI_Allreduce at ocean.c:212'
like "peers" "$(section peers)" ' 0 to 1: 7.5 GiB 0 to 8: 954 MiB 0 to 32: 57.2 MiB 1 to 0: '
like "sizes" "$(section sizes)" 'MPI_Isend: 57.6M calls of 16K to 64K bytes'
like "the crowded host comes first, and the others are drawn once" "$(section cores)" \
    'node0001 16 ranks. There is 1 CPU for the 2 busy threads of ranks 16-17.*node0000 16 ranks. The layout is the same on node0002, node0003\.'
like "a setting that did nothing comes first" "$(section settings)" 'Verdict UCX_RNDV_TRESH =65536 never read \(.*did you mean UCX_RNDV_THRESH'
unlike "nothing is loaded or run" "$(cat "$page")" '<script|<link|<img|src=|url\(|@import|href="[^#]'
unlike "no stacks for a job that was not stuck" "$(cat "$page")" 'id="stacks"'
sqlite3 "$log" "INSERT INTO frames (stack, ranks, depth, symbol, file, line, object) VALUES (0, '17', 0, 'converge', 'cg.c', 212, '/p'),
    (0, '17', 1, 'step', 'solver.c', 84, '/p'); DELETE FROM ranks WHERE rank = 5; DELETE FROM call_samples; DELETE FROM change_samples"
write "$log"
like "stacks" "$(section stacks)" '17 +converge\(\) at cg.c:212 from step\(\) at solver.c:84'
like "a rank that was not seen" "$(section ranks)" 'Rank 5: unknown'
like "a job too short for a picture of its run" "$(section timeline)" '^ The run over time Unknown: '

made_up_log "$real" "$log" 100000 100
sqlite3 "$log" "UPDATE ranks SET mpi_seconds = 0 WHERE rank = 54321"
write "$log"
ok "100,000 ranks take under 2 MB" test "$status" = 0 -a "$(stat -c %s "$page")" -lt 2000000
like "and one of them still stands out" "$(section ranks)" 'Rank 54321 \(node0543\) spent the most time in its own code, 100%'

write t/logs/version-1.db
for part in sites peers cores settings; do
    like "format 1: its $part are unknown" "$(section $part)" 'Unknown: the job ran under an older mpit'
done

hostile_log "$real" "$log"
write "$log"
unlike "text does not become markup" "$status $(cat "$page")" '^[^0]|<img|<script|onerror=alert\(1\)>'
for part in stacks ranks timeline sites peers sizes cores settings job; do
    like "it is shown as text under $part" "$(section $part)" '&#34;&#39;&#62;'
done
like "with other bytes spelt out" "$(section job)" '%s%n&#38;amp;\\x1b\\x07\\xff\\xc3\\xe2\\x80\\xae'
ok "so the page is UTF-8" iconv -f UTF-8 -t UTF-16 "$page" -o /dev/null
is "with no control character" "$(LC_ALL=C grep -c '[[:cntrl:]]' "$page")" 0

made_up_log "$real" "$scratch/sound.db" 20 10
for value in NULL 0 -1 9223372036854775807 1e308; do
    cp "$scratch/sound.db" "$log"
    fill_columns "$log" "'INTEGER', 'REAL'" "$value"
    write "$log"
    ok "every figure is $value" is_whole
    unlike "and none is shown as no number" "$(cat "$page")" '[^a-z](nan|inf)[^a-z]'
done
cp "$scratch/sound.db" "$log"
fill_columns "$log" "'TEXT'" NULL
write "$log"
ok "every text is missing" is_whole

mkdir "$scratch/out" && cd "$scratch/out" || exit
echo earlier >kept.html
fails "no such folder" 1 'cannot write gone/page.html: No such file' mpit-report --html gone/page.html
fails "a folder" 1 'cannot write \.: Is a directory' mpit-report --html .
fails "a full device" 1 'No space left' mpit-report --html /dev/full
fails "no room for the whole page" 1 'cannot write kept.html: File too large' prlimit --fsize=4096 mpit-report --html kept.html
fails "no such job" 1 nonesuch mpit-report nonesuch --html kept.html
is "the earlier file is as it was, and alone" "$(ls -A) $(cat kept.html)" "kept.html earlier"
fails "a log is not written over" 1 'is a log' mpit-report --html "$real"
fails "a forgotten name" 2 'needs the name of a file' mpit-report --html --json
ln -s kept.html link.html && chmod 600 kept.html
mpit-report --html link.html
is "a link stays a link, and a private file private" "$(readlink link.html) $(stat -c %a kept.html)" "kept.html 600"
is "the standard output gets the same page" "$(mpit-report --html - | cksum)" "$(cksum <kept.html)"
cd "$top" && done_testing
