# shellcheck shell=bash
# What the tests of an installed mpit share. The build tree is not on their PATH.
# shellcheck source=t/lib/harness.sh
. t/lib/harness.sh
PATH=${PATH#*:}

# The outer make's settings are not a user's.
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CFLAGS CPPFLAGS LDFLAGS MPICC PREFIX DESTDIR WERROR

# need_throwaway: starts the script again under t/lib/throwaway, or skips it.
need_throwaway() {
    [ "$(findmnt -no SOURCE /usr | tail -n 1) ${THROWAWAY-}" = "overlay 1" ] && return
    t/lib/throwaway true 2>/dev/null || skip_all "it needs root, for a mount namespace with overlays"
    rm -r "$scratch"
    BUILD=$build THROWAWAY=1 exec t/lib/throwaway bash "$0"
}

# An ordinary user with a home of their own: nobody, if the tests run as root.
home=$scratch/user
mkdir "$home"
become=()
if [ "$(id -u)" = 0 ]; then
    chmod 755 "$scratch"
    chown nobody "$home"
    become=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
as_user() { (cd "$home" && "${become[@]}" env -u MPIT_HOME -u XDG_STATE_HOME HOME="$home" "$@"); }

# The job that mpit is for: start the example with only LD_PRELOAD=SHIM, change its broadcast,
# see that it sees the change, and find that in the log. Takes SHIM and the folder of the commands.
main_job() {
    local bin=$2 out=$scratch/main.out
    use_library openmpi || return
    context=
    install -m 755 "$build/example" "$home/example"
    rm -f "$home/stop"
    : >"$out"
    as_user "${launcher[@]}" -x LD_PRELOAD="$1" -n 2 ./example stop >"$out" 2>&1 </dev/null &
    job_pid=$!
    await grep -q Allreduce "$out"
    like "mpit-top shows the job" "$(as_user "$bin/mpit-top" --job last --once)" 'running.* 2 ranks'
    ok "mpit-set changes it" as_user "$bin/mpit-set" coll_tuned_bcast_algorithm=pipeline --comm world --job last
    ok "the job sees the change" await grep -q 'on world runs pipeline' "$out"
    touch "$home/stop"
    wait "$job_pid"
    is "the job ends well" "$? $(grep -v '^\[job\]' "$out")" "0 "
    job_pid=
    like "the log has the change" "$(as_user "$bin/mpit-log" show last)" 'finished.*applied on world'
}
