# shellcheck shell=bash
# made_up_log LOG COPY RANKS RANKS_ON_A_HOST: makes COPY from any log of today's format, and gives it
# the rows of a 40-minute job on a grid of ranks. On the second host, pairs of ranks share a core.
# A change after 15 minutes makes its reductions faster.
made_up_log() {
    local ranks=$3 each=$4
    cp "$1" "$2"
    sqlite3 -bail "$2" <<EOF
BEGIN;
$(sqlite3 "$2" "SELECT 'DELETE FROM ' || name || ';' FROM sqlite_master WHERE type = 'table' AND name != 'jobs'")
CREATE TEMP TABLE n AS SELECT value AS i FROM generate_series(0, max($ranks, 100) - 1);
CREATE TEMP TABLE r AS SELECT i, i / $each AS node, i % $each AS place, i / $each = 1 AS slow,
    printf('node%04d', i / $each) AS host FROM n WHERE i < $ranks;
UPDATE jobs SET id = '7f3a9c41d2e8', state = 'finished', command = './ocean --grid 2048 atlantic.nml',
    launcher = 'mpirun -n $ranks ./ocean --grid 2048 atlantic.nml', directory = '/project/ocean', host = 'node0000',
    ranks = $ranks, ranks_seen = $ranks, started = 1750000000, ended = 1750002400, updated = 1750002400;
INSERT INTO ranks (rank, host, state, calls, bytes, seconds, mpi_seconds, mpi_share, cpu_seconds, cpus, threads, busy_threads,
        cpu_wait_seconds, cpu_measured_seconds, busy_cpu_seconds, busy_wait_seconds)
    SELECT i, host, 'finished', 3e6, 4e10, 2400, 2400 * share, share, 2400 - 1180 * slow, place >> slow, 3, 1,
        10 + 1170 * slow, 2400, 2390 - 1170 * slow, 10 + 1170 * slow
    FROM (SELECT *, iif(slow, 0.12, 0.52) + i * 7919 % 61 / 1000.0 AS share FROM r);
INSERT INTO hosts (host, cpus, cores) SELECT DISTINCT host, '0-' || (2 * $each - 1),
    (SELECT group_concat(i || ',' || (i + $each), ' ') FROM n WHERE i < $each) FROM r;
CREATE TEMP TABLE f (name, count, size, before, after, line, symbol);
INSERT INTO f VALUES ('MPI_Allreduce', 200000, 0, 0.50, 0.28, 212, 'converge'), ('MPI_Waitall', 300000, NULL, 0.36, 0.40, 97, 'exchange_halo'),
    ('MPI_Isend', 1200000, 16384, 0.07, 0.08, 91, 'exchange_halo'), ('MPI_Irecv', 1200000, 16384, 0.02, 0.02, 88, 'exchange_halo'),
    ('MPI_Bcast', 90000, 256, 0.08, 0.09, 40, 'read_forcing'), ('MPI_Gather', 400, 1048576, 0.06, 0.07, 305, 'write_output');
CREATE TEMP TABLE totals AS SELECT i * 30 AS time, name, size, line, symbol, $ranks * count * (4 * i + max(i - 30, 0)) / 370 AS count,
    (SELECT sum(mpi_seconds) FROM ranks) * (min(i, 30) * before + max(i - 30, 0) * after + (i * i + line) % 7 * before / 100) / 80 AS seconds
    FROM n, f WHERE i <= 80;
INSERT INTO call_samples SELECT 1750000000 + time, name, count, count * (size + 8), seconds FROM totals ORDER BY time;
INSERT INTO calls (name, count, bytes, seconds, sizes) SELECT name, count, ifnull(count * (size + 8), 0), seconds,
    size || '=' || (count - count / 4) || ',' || (4 * size + 4) || '=' || (count / 4) FROM totals WHERE time = 2400;
INSERT INTO sites (function, symbol, file, line, object, count, bytes, seconds)
    SELECT name, symbol, 'src/ocean.c', line, '/project/ocean/ocean', count, ifnull(count * (size + 8), 0), seconds FROM totals WHERE time = 2400;
INSERT INTO changes (id, time, outcome, ranks, ranks_changed) VALUES (1, 1750000900, 'applied', $ranks, $ranks);
INSERT INTO settings (change, name, value, previous) VALUES (1, 'allreduce_algorithm', 'ring', 'auto');
INSERT INTO change_samples (time, change, done, name, count, bytes, seconds, sampled)
    SELECT 1750000000 + time, time > 0, done, name, count, 0, seconds, time * $ranks FROM totals, (SELECT 0 AS done UNION SELECT 1)
    WHERE time = 900 OR time = 0 AND done ORDER BY time, done;
CREATE TEMP TABLE steps (step, bytes);
INSERT INTO steps VALUES (1, 8e9), (-1, 8e9), (8, 1e9), (-8, 1e9), (32, 6e7);
INSERT INTO peers ("from", "to", bytes) SELECT i, i + step, bytes FROM r, steps WHERE $ranks <= 1024 AND i + step BETWEEN 0 AND $ranks - 1;
INSERT INTO peers ("from", "to", bytes, from_host, to_host, hosts) SELECT i, i + step * $each, bytes, host, printf('node%04d', node + step), 1
    FROM r, steps WHERE $ranks > 1024 AND place = 0 AND i + step * $each BETWEEN 0 AND $ranks - 1;
INSERT INTO transports (name, "between", evidence) VALUES ('shared-memory', 'ranks-of-a-host', 'no TCP socket carried their bytes');
INSERT INTO environment (name, value, read_by, use, nearest) VALUES ('OMP_NUM_THREADS', '1', 'libgomp.so.1', 'used', NULL),
    ('UCX_TLS', 'rc,sm,self', 'libucs.so.0', 'used', NULL), ('UCX_RNDV_TRESH', '65536', NULL, 'unread', 'UCX_RNDV_THRESH');
INSERT INTO software (role, name, path, version) VALUES ('ucx', 'UCX', '/opt/ucx/lib/libucp.so.0', '1.13.1');
COMMIT;
EOF
}

# fill_columns LOG TYPES VALUE [EXCEPT]: sets every column of those types to a value. All are in SQL.
fill_columns() {
    sqlite3 -bail "$1" "BEGIN; $(sqlite3 "$1" "SELECT printf('UPDATE %s SET \"%s\" = %s;', t.name, c.name, '${3//\'/\'\'}')
        FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type IN ($2) AND NOT c.pk
        AND c.name NOT IN ('format', 'state', 'outcome', 'use' ${4:+, $4})") COMMIT"
}

# hostile_log LOG COPY: a made-up log in which every text tries to be markup.
hostile_log() {
    made_up_log "$1" "$2" 4 2
    sqlite3 "$2" "INSERT INTO frames (stack, depth) VALUES (0, 0), (0, 1); INSERT INTO notes (kind) VALUES ('x');
        INSERT INTO variables (name) VALUES ('x'); UPDATE peers SET hosts = 1"
    fill_columns "$2" "'TEXT'" "'\"''></title></pre></style><img src=x onerror=alert(1)><script>%s%n&amp;' || CAST(x'1b07ffc3e280ae' AS TEXT)" \
        "'sizes', 'cpus', 'busy_cpus', 'cores', 'source'"
    sqlite3 "$2" "UPDATE variables SET source = 'file ' || name, synonym_of = NULL"
}
