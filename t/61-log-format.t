#!/usr/bin/env bash
# The log's format: a kept log of each version, the manual's queries, and logs that are not in order.
. t/lib/harness.sh

kept=t/logs/version-1.db copy=$scratch/copy.db
export TZ=UTC
# variant SQL: $copy becomes the kept log after that.
variant() { rm -f "$copy"* && cp "$kept" "$copy" && sqlite3 "$copy" "$1" >/dev/null; }
columns() { sqlite3 "$1" "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"; }
fingerprint() { find "$1" -type f -printf '%T@ ' -exec sha256sum {} \; | sort; }

whole=$(mpit-log show "$kept" --json --samples)
is "the kept log's job" "$(jq -r '.job | "\(.id) \(.state) \(.library) \(.ranks) \(.host)"' <<<"$whole")" "0123456789ab finished Open MPI 2 node1"
for table in ranks calls rank_calls comms variables rank_values changes notes spreads {call,change,pvar}_samples; do
    is "all of its $table" "$(jq ".$table | length" <<<"$whole")" "$(sqlite3 -readonly "$kept" "SELECT count(*) FROM $table")"
done
like "its story" "$(mpit-log show "$kept")" 'btl_self_eager_limit +16384 .* mpit.*applied on world.*ignore \(0\) -> pipeline \(3\).*needs-restart.*undoing change'

second=t/logs/version-2.db
whole=$(mpit-log show "$second" --json --samples)
for table in ranks calls rank_calls comms variables changes call_sizes sites peers environment software hosts \
    transports waits arrivals deaths {call,change,pvar}_samples; do
    rows=$(sqlite3 -readonly "$second" "SELECT count(*) FROM $table")
    is "version 2: all of its $table" "$(jq ".$table | length" <<<"$whole") $((rows > 0))" "$rows 1"
done
is "its stacks, and the times around its first change" "$(jq -c '[(.stacks | length), (.changes[0].calls | length > 0)]' <<<"$whole")" '[1,true]'
like "its story" "$(mpit-report "$second")" 'killed by SIGTERM.*Rank 1 was stopped.*btl_self_eagre_limit was never read.*witness\.c:[0-9]+'
ok "it is compared with the first" mpit-log diff "$kept" "$second"
like "and exported" "$(mpit-log export "$second" --format env 2>/dev/null)" 'btl_self_eager_limit=16384.*OMP_NUM_THREADS=1|OMP_NUM_THREADS=1.*btl_self_eager_limit=16384'
unlike "no kept log names the host that made it" "$(cat t/logs/*.db | tr -d '\0')" '/(root|home|work|tmp)/'

# The manual has a subsection for each table, in which every column is set in bold.
documented=$(awk '/^\.SH QUERIES/ { exit } /^\.S[SH]/ { gsub(/[",]/, ""); tables = $1 == ".SS" ? substr($0, 5) : "" }
    last == ".TP" { gsub(/[",]/, ""); n = split(tables, each); for (t = 1; t <= n; t++) for (i = 2; i <= NF; i++) print each[t] "|" $i }
    { last = $0 }' man/mpit-log.5 | sort)
if use_library mpich; then
    shimmed 1 script exit >/dev/null 2>&1
    is "the manual has every column of a new log, and no other" "$documented" "$(columns "$MPIT_HOME"/jobs/*.db | sort)"
    context=
fi
queries=0
while read -r -d ';' query; do
    run sqlite3 -readonly "$kept" "$query"
    like "the manual's query $((++queries)) finds something" "$status $err:$out" '^0 :.'
done < <(sed -n '/^\.SH QUERIES/,/^\.SH SEE/p' man/mpit-log.5 | sed -n '/^\.EX/,/^\.EE/{/^\./d;s/\\-/-/g;s/\\(aq/'\''/g;p}')
ok "there are several" test "$queries" -ge 5

# timed SECONDS_BEFORE SECONDS_AFTER [SAMPLED]: what show makes of 1000 broadcasts in each of the 10 s
# either side of a change, on 2 ranks. Format 1 has sampled times.
timed() {
    variant "DELETE FROM changes WHERE id > 1; DELETE FROM change_samples; DELETE FROM calls;
        INSERT INTO change_samples VALUES (100, 0, 1, 'MPI_Init', 2, 0, 0, 0),
            (110, 1, 0, 'MPI_Bcast', 1000, 0, $1, 20), (111, 1, 1, 'MPI_Bcast', 1001, 0, $1 + 2, 22);
        INSERT INTO calls (name, count, seconds) VALUES ('MPI_Bcast', 2001, $1 + 2 + $2);
        UPDATE jobs SET updated = 121; UPDATE ranks SET seconds = 11 + ${3:-10}"
    mpit-log show "$copy" | sed -n 's/ ([^)]*)//g; s/ *time per MPI_Bcast: //p'
}
is "time per call leaves out the change itself" "$(timed 8 4)" "8.0 ms before, 4.0 ms after, -50%"
is "a difference within the sampling error is not claimed" "$(timed 1 0.9)" "1.0 ms before, 900 us after, no clear change"
is "too few samples give unknown" "$(timed 8 0.2)" "8.0 ms before, unknown after"
is "and so do none" "$(timed 0 0)" "unknown before, unknown after"
is "and a stretch that the daemon slept through" "$(timed 8 4 5)" "8.0 ms before, unknown after"

variant "UPDATE variables SET choices = '0=other,7=ignore', value = '7', default_value = '7' WHERE name = 'coll_tuned_reduce_algorithm';
    UPDATE variables SET choices = '0=other' WHERE name = 'coll_tuned_gather_algorithm'"
is "diff takes a named value by its name" "$(mpit-log diff "$kept" "$copy" --json | jq -c '.defaults | map(.name)')" '["coll_tuned_gather_algorithm"]'
variant 'DELETE FROM variables'
like "and does not call unknown settings the same" "$(mpit-log diff "$kept" "$copy")" 'cannot be compared'

export MPIT_HOME=$scratch/bad
mkdir -p "$MPIT_HOME/jobs"
place() { echo "$MPIT_HOME/jobs/20250301T12000$1.000Z-00000000000$1.db"; }
# half_write LOG: leaves it as a writer does that is killed within a transaction.
half_write() {
    variant "$2"
    sqlite3 "$copy" 'PRAGMA cache_size = 1' BEGIN "UPDATE jobs SET state = 'torn'" 'DELETE FROM variables' \
        ".system cp $copy $1" ".system cp $copy-journal $1-journal" ROLLBACK
}
cp "$kept" "$(place 0)"
half_write "$(place 1)" 'SELECT 1'
half_write "$(place 2)" 'PRAGMA user_version = 3'
variant 'PRAGMA user_version = 3; PRAGMA journal_mode = WAL' && cp "$copy" "$(place 3)"
head -c 50000 "$kept" >"$(place 4)"
{ head -c 200 "$kept" && yes | head -c $(($(stat -c %s "$kept") - 200)); } >"$(place 5)"
sqlite3 "$(place 6)" 'CREATE TABLE jobs (id)'
mkfifo "$(place 7)"
before=$(fingerprint "$MPIT_HOME")
fails "the half-written log is torn indeed" 8 'readonly' sqlite3 -readonly "$(place 1)" 'SELECT * FROM jobs'
is "it reads as it was before" "$(mpit-log show "$(place 1)" --json | jq -c 'del(.log)' | cksum)" "$(mpit-log show "$kept" --json | jq -c 'del(.log)' | cksum)"
for n in 2 3; do fails "a newer log ($n)" 1 'format version 3.*use a newer mpit' mpit-log show "$(place $n)"; done
for n in 4 5 6; do fails "a damaged log ($n)" 1 "$(place $n) is damaged" mpit-log diff "$kept" "$(place $n)"; done
fails "a pipe" 1 'not a regular file' timeout 20 mpit-log show "$(place 7)"
fails "no file" 1 'No such file' mpit-log show "$scratch/none.db"
rm "$(place 7)"
run mpit-log list --json
is "the list has the rest, and names each of those" "$status $(jq length <<<"$out") $(grep -c 'left out' <<<"$err")" "0 2 5"
is "no file was touched or added" "$(fingerprint "$MPIT_HOME")" "$before"
mpit-log prune --keep 0 >/dev/null 2>&1
is "prune takes a log's journal with it, and leaves what it cannot read" "$(fingerprint "$MPIT_HOME")" "$(grep -v '0[01]\.db' <<<"$before")"

# survives NAME SQL: every reader ends with a status of its own, and prints no control character.
survives() {
    local trouble='' words
    variant "$2" || trouble='the SQL failed'
    rm -f "$MPIT_HOME"/jobs/* && cp "$copy" "$(place 0)"
    for words in "show $copy" "show $copy --json --samples" "diff $copy $kept" "diff $kept $copy --json" "diff $copy $copy" \
        "list" "list -s *=1 -p *" "prune --keep 0 --dry-run" "export $copy --format csv" "export $copy --format env"; do
        read -ra words <<<"$words"
        timeout 60 mpit-log "${words[@]}" >"$scratch/out" 2>&1
        status=$?
        ((status <= 3)) || trouble+=" ${words[*]}: status $status;"
        [ "${words[0]}" = export ] || ! grep -q $'\033' "$scratch/out" || trouble+=" ${words[*]}: an escape;"
    done
    is "$1" "$trouble" ""
}
# everywhere VALUE [CONDITION]: SQL that puts it into every column, or with a condition some cells.
everywhere() {
    columns "$kept" | awk -F '|' -v value="$1" -v condition="${2:-1}" '$0 != "changes|id" {
        where = condition; gsub(/N/, NR, where); printf "UPDATE %s SET %s = %s WHERE %s;", $1, $2, value, where }'
}
for value in NULL "''" "char(27) || '[2J%n%s' || x'ff'" -1 9223372036854775807 -9223372036854775807 9e999; do
    survives "$value everywhere" "BEGIN; $(everywhere "$value") COMMIT"
    survives "$value here and there" "BEGIN; $(everywhere "$value" '(rowid * 7 + N * N / 3) % 5 = 0') COMMIT"
done
survives "long text" "BEGIN; $(everywhere "printf('%.20000c', 'x')" 'rowid = 1') COMMIT"
survives "a missing column" 'ALTER TABLE variables DROP COLUMN name; ALTER TABLE jobs DROP COLUMN state'
refused() { variant "$2" && fails "$1" 1 "copy.db is damaged: $3" timeout 60 mpit-log show "$copy"; }
refused "an endless view" 'DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE n(rowid) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n' ''
refused "any view" 'ALTER TABLE notes RENAME TO old; CREATE VIEW notes AS SELECT rowid, * FROM old' '.*view'
refused "a huge value" 'UPDATE jobs SET command = zeroblob(9000000)' '.*too big'
refused "a column that computes gigabytes" "ALTER TABLE variables ADD COLUMN more AS (hex(zeroblob(3000000)));
    ALTER TABLE variables DROP COLUMN description; ALTER TABLE variables RENAME more TO description" 'it yields far more'
refused "a missing table" 'DROP TABLE calls' 'no such table'
refused "two jobs" 'INSERT INTO jobs SELECT * FROM jobs' 'it does not describe one job'
done_testing
