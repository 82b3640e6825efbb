#!/usr/bin/env bash
# mpit-check: its findings, and that the library really does get those things wrong.
. t/lib/harness.sh

cd "$scratch" || exit
# found FILE...: "FILE:LINE KIND" of each finding, on one line.
found() { mpit-check --mpi "$mpi" --json "$@" | jq -r '[.findings[] | "\(.file):\(.line) \(.kind)"] | join(", ")'; }
with_file() { OMPI_MCA_mca_base_param_files=$scratch/$1 bare 2 effects 2>/dev/null; }
with_rules() { OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=$scratch/$1 bare 2 effects; }
bcast=coll_tuned_bcast_algorithm gate=coll_tuned_use_dynamic_rules

if use_library openmpi; then
    printf '%s\n' '# fine' "$gate = true" "$bcast = pipeline" 'btl_self_eager_limit = 16k' >good
    run mpit-check --mpi "$mpi" good
    like "a good file passes" "$status $out" '^0 no findings for Open MPI'
    like "and works" "$(with_file good)" 'eager=1.* bcast=pipeline'

    cat >bad <<END
btl_self_eagre_limit = 16k
btl_sm_eager_limit = 8k
btl_self_eager_limit = 020000
$bcast = chain
$bcast = pipeline
coll_tuned_reduce_algorithm = fastest
mpi_yield_when_idle = On
mtl = ^ofi # why
OMPI_MCA_$gate = 1
what is this
END
    is "each mistake, on its line" "$(found bad)" \
        "bad:1 name, bad:2 name, bad:3 value, bad:4 shadowed, bad:5 dead, bad:6 value, bad:7 value, bad:8 comment, bad:9 name, bad:10 syntax"
    run mpit-check --mpi "$mpi" bad
    like "they are explained, and the status is 1" "$status $out" \
        "^1 bad:1: .*nearest names are btl_self_eager_limit.*reads it as 8192.*does nothing unless $gate.*10 findings"

    sed '/pipeline/s/$/ # why/' good >commented
    sed 's/$/\r/' good >crlf
    cp commented mine.mpit
    is "a comment and CRLF, except in mpit's own files" "$(found commented crlf mine.mpit)" \
        "commented:3 comment, crlf:1 encoding"
    like "the comment does cost the setting" "$(with_file commented)" 'eager=1.* bcast=[^p]'

    printf '%s\n' "OMPI_MCA_$gate=1" "export OMPI_MCA_btl_self_eager_limit=\$LIMIT" \
        "mpirun --mca $bcast 3 --mca plm_rsh_agent ssh ./app" >job.sh
    is "a gate that a script never exports" "$(found job.sh)" "job.sh:1 dead, job.sh:3 dead"

    printf '%s\n' 1 '7 # bcast' 1 1 1 '0 3 0 0' >r0
    sed 's/^0 3/8 3/' r0 >r1
    sed '1s/1/2/' r0 >r2
    sed 's/^0 3/0 99/' r0 >r3
    { cat r0 && echo '1024 2 0 0'; } >r4
    { echo rule-file-version-2 && cat r0; } >r5
    printf '%s\n' 1 6 1 2 1 '0 5 0 0' >r6
    printf '%s\n' "$gate=1" "coll_tuned_dynamic_rules_filename=r1" >names-r1
    is "rules files" "$(found r0 r2 r3 r4 r6 names-r1)" "r2:6 rules, r3:6 rules, r4:7 rules, r6:6 rules, r1:6 rules"
    like "the good one works" "$(with_rules r0)" ' bcast=pipeline'
    like "a short one is dropped in silence" "$(with_rules r2 2>&1)" '^eager=0 threads=0 bcast=[^p]'
    is "a header is a finding exactly if it costs the file" "$(found r5 | grep -c .)" "$(with_rules r5 | grep -vc pipeline)"

    truncate -s 17M huge
    is "files that cannot be read" "$(found absent huge)" "absent:null unreadable, huge:null unreadable"
fi

if use_library openmpi5; then
    printf '%s\n' '-mca btl_self_eager_limit 16k' 'mpi_yield_when_idle = 1' '--mca btl_openib_allow_ib 1' >old.tune
    is "a tune file from version 4" "$(found old.tune)" "old.tune:1 syntax, old.tune:2 syntax, old.tune:3 name"
fi

if use_library mpich; then
    printf '%s\n' MPIR_CVAR_BCAST_MIN_PROCS={4,8} 'MPIR_CVAR_ALLTOALL_THROTTLE = 4' \
        MPIR_CVAR_BCAST_SHORT_MSG_SIZE=8k ' ' MPIR_CVAR_BCAST_INTRA_ALGORITHM=BINOMIAL >mpich.conf
    is "mpich.conf" "$(found mpich.conf)" \
        "mpich.conf:2 shadowed, mpich.conf:3 syntax, mpich.conf:4 value, mpich.conf:5 syntax, mpich.conf:6 value"
fi

context=
fails "no file" 2 'give the files' mpit-check
fails "an unknown form" 2 '--as takes' mpit-check --as yaml good
done_testing
