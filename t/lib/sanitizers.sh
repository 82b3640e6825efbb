# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets scratch, and tap.sh reads context
# For a build made by `make sanitize`: a report from any process fails the script. Reports go to
# files, since a detached mpitd has no stderr, and a leak leaves the exit status alone.

reports=$scratch/sanitizers
mkdir -m 1777 "$reports"
export UBSAN_OPTIONS=log_path=$reports/report:log_exe_name=1:print_stacktrace=1
export ASAN_OPTIONS=log_path=$reports/report:log_exe_name=1:verify_asan_link_order=0
ASAN_OPTIONS+=":exitcode=0:abort_on_error=1:stack_trace_format='#%n %m+%o %f %S'"
# With glibc 2.25 or later, the leak check can crash on a guessed place of a module's thread-local data.
ASAN_OPTIONS+=:intercept_tls_get_addr=0

# When mpit-top exits, what its threads have fetched may be known only by a pointer in a pipe.
echo 'leak:^post$' >"$scratch/suppressions"
export LSAN_OPTIONS=suppressions=$scratch/suppressions:print_suppressions=0

# counted_part FILE: all of a report, except leaks in a process that is not ours alone. MPI libraries
# leak, and unload the code that did, which defeats suppressions. So there a leak counts only if
# a named function in one of our shared objects called the allocator. A frame with no name is in
# unloaded code, whatever file is now mapped there.
counted_part() {
    if [[ ${1##*/} =~ ^report\.(mpit|unit|complete) ]] || ! grep -q 'ERROR: LeakSanitizer' "$1"; then
        cat "$1"
    else
        awk -v RS= '/\n#1 [^\n]*\/lib\/(libmpit-shim|mpit\/)[^ ]* [^<]/' "$1"
    fi
}

daemons_have_ended() {
    local pid
    for pid in $(pgrep -x mpitd); do
        ! grep -qsF "$reports/" "/proc/$pid/environ" || return 1
    done
}

final_checks() {
    local file text
    context=
    end_job_left_running
    await daemons_have_ended
    for file in "$reports"/*; do
        [ -e "$file" ] || continue
        text=$(counted_part "$file")
        [ -z "$text" ] || report_test 1 "the sanitizers find nothing in ${file##*/report.}" "$text"
    done
}
