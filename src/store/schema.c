#include "store/schema.h"

const char schema_sql[] =
    "CREATE TABLE jobs (id TEXT, state TEXT, command TEXT, launcher TEXT, directory TEXT,"
    " host TEXT, library TEXT, version TEXT, library_text TEXT, library_path TEXT,"
    " thread_level TEXT, mpit_version TEXT, ranks INTEGER, ranks_seen INTEGER, started REAL,"
    " ended REAL, updated REAL, slurm_job TEXT, slurm_step TEXT);"

    "CREATE TABLE ranks (rank INTEGER, host TEXT, pid INTEGER, state TEXT, call TEXT, comm TEXT,"
    " peer INTEGER, tag INTEGER, call_seconds REAL, calls INTEGER, bytes INTEGER, seconds REAL,"
    " mpi_seconds REAL, mpi_share REAL, cpu_seconds REAL, memory INTEGER);"

    "CREATE TABLE calls (rank INTEGER, name TEXT, count INTEGER, bytes INTEGER, seconds REAL,"
    " sizes TEXT);"

    "CREATE TABLE rank_calls (rank INTEGER, name TEXT, count INTEGER, bytes INTEGER,"
    " seconds REAL, sizes TEXT);"

    "CREATE TABLE comms (id TEXT, name TEXT, made_by TEXT, members TEXT, size INTEGER,"
    " switchable INTEGER, freed INTEGER, calls INTEGER, bytes INTEGER, collectives INTEGER,"
    " behind TEXT, unsuited INTEGER, job_change INTEGER);"

    "CREATE TABLE variables (name TEXT, type TEXT, count INTEGER, value TEXT, choices TEXT,"
    " scope TEXT, binding TEXT, verbosity INTEGER, category TEXT, description TEXT,"
    " default_value TEXT, source TEXT, synonym_of TEXT, effect TEXT, evidence TEXT);"

    "CREATE TABLE pvars (name TEXT, class TEXT, type TEXT, binding TEXT, verbosity INTEGER,"
    " continuous INTEGER, read_only INTEGER, category TEXT, description TEXT, unusable TEXT);"

    "CREATE TABLE rank_values (rank INTEGER, name TEXT, value TEXT);"

    "CREATE TABLE changes (id INTEGER PRIMARY KEY, time REAL, comm TEXT, outcome TEXT,"
    " reason TEXT, ranks INTEGER, ranks_changed INTEGER, seconds REAL, forced INTEGER,"
    " undoes INTEGER, tuned_in TEXT);"

    "CREATE TABLE settings (change INTEGER, name TEXT, value TEXT, previous TEXT, sizes TEXT);"
    "CREATE INDEX settings_of_change ON settings (change);"

    "CREATE TABLE landings (change INTEGER, comm TEXT, call INTEGER);"
    "CREATE INDEX landings_of_change ON landings (change);"

    "CREATE TABLE writes (time REAL, rank INTEGER, name TEXT, value TEXT);"

    "CREATE TABLE readings (time REAL, name TEXT, class TEXT, object TEXT, rank INTEGER,"
    " running INTEGER, value REAL, rate REAL, elements TEXT);"

    "CREATE TABLE spreads (time REAL, name TEXT, class TEXT, object TEXT, ranks INTEGER,"
    " running INTEGER, minimum REAL, mean REAL, maximum REAL, rate REAL);"

    "CREATE TABLE pvar_samples (time REAL, name TEXT, class TEXT, object TEXT, ranks INTEGER,"
    " running INTEGER, minimum REAL, mean REAL, maximum REAL, rate REAL);"

    "CREATE TABLE call_samples (time REAL, name TEXT, count INTEGER, bytes INTEGER, seconds REAL);"

    "CREATE TABLE change_samples (time REAL, change INTEGER, done INTEGER, name TEXT,"
    " count INTEGER, bytes INTEGER, seconds REAL, sampled REAL);"

    "CREATE TABLE set_variables (name TEXT, type TEXT, count INTEGER, value TEXT, choices TEXT,"
    " scope TEXT, binding TEXT, verbosity INTEGER, category TEXT, description TEXT,"
    " default_value TEXT, source TEXT, synonym_of TEXT, effect TEXT, evidence TEXT);"

    "CREATE TABLE fabrics (host TEXT, time REAL, problem TEXT);"

    "CREATE TABLE ports (host TEXT, device TEXT, port INTEGER, link TEXT, state TEXT,"
    " bits_per_second REAL, mtu INTEGER, seconds REAL, sent_bytes INTEGER, received_bytes INTEGER,"
    " sent_packets INTEGER, received_packets INTEGER, sent_rate REAL, received_rate REAL,"
    " packet_rate REAL, at_least INTEGER, downs INTEGER, errors INTEGER, errors_in TEXT,"
    " congestion_in TEXT);"

    "CREATE TABLE port_counters (host TEXT, device TEXT, port INTEGER, name TEXT, kind TEXT,"
    " unit TEXT, value INTEGER, increase INTEGER, rate REAL, saturated INTEGER, resets INTEGER);"

    "CREATE TABLE notes (kind TEXT, text TEXT);";
