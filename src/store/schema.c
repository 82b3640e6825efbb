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
    " undoes INTEGER);"

    "CREATE TABLE settings (change INTEGER, name TEXT, value TEXT, previous TEXT);"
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

    "CREATE TABLE notes (kind TEXT, text TEXT);";
