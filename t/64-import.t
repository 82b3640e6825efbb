#!/usr/bin/env bash
# The files that users already have, as launch settings: in force by the witnesses, and never run.
# t/unit/settings-file.c has the details of each syntax.
. t/lib/harness.sh

cd "$scratch" || exit
through() { mpit-run -f "$1" -- "${launcher[@]}" -n "${2:-2}" "$programs/effects" </dev/null; }
read_from() { mpit-run -f "$1" -- printenv MPIT_SET; }
bcast=coll_tuned_bcast_algorithm

cat >mca-params.conf <<END
/* for the ocean model */
btl_self_eager_limit = 16K
$bcast = "Pipeline"  # long messages
END
cat >job.sh <<END
#!/bin/sh
#SBATCH -n 2
module load openmpi
touch ran; x=\$(touch ran)
export OMP_NUM_THREADS=4 OMPI_MCA_btl_self_eager_limit=16k
export OMPI_MCA_$bcast=chain
mpirun -n "\$SLURM_NTASKS" \\
    --mca $bcast pipeline ./app
END
echo "-x OMPI_MCA_btl_self_eager_limit=16k --mca $bcast 3" >tune

for file in mca-params.conf job.sh tune; do
    clean=$(read_from $file 2>/dev/null)
    like "$file has both settings" "$clean" "eager_limit=16.*$bcast|$bcast.*eager_limit=16"
    { printf '\xff\xfe' && sed 's/$/\r/' $file | head -c -2 | iconv -t UTF-16LE; } >saved
    is "and the same as Notepad saves it" "$(read_from saved 2>/dev/null)" "$clean"
done
{ printf '\xfe\xff' && iconv -t UTF-16BE tune; } >saved
is "UTF-16 in the other byte order, in the C locale" "$(LC_ALL=C read_from saved 2>/dev/null)" "$clean"
printf x >>saved
fails "UTF-16 that is cut short" 1 'is not a text file' mpit-run -f saved -- true
iconv -t UTF-16LE tune >saved
fails "UTF-16 without its mark is not guessed" 1 'is not a text file.*byte-order mark' mpit-run -f saved -- true

if use_library openmpi; then
    unlike "neither is the default" "$(bare 2 effects)" 'eager=1|pipeline'
    like "a parameter file" "$(through mca-params.conf)" 'eager=1.* bcast=pipeline'
    like "a tune file" "$(through tune)" 'eager=1.* bcast=pipeline'
    like "a script, read by the ranks" "$(MPIT_SETTINGS=job.sh shimmed 2 effects)" 'eager=1.* bcast=pipeline'
    like "the log says what was passed over" "$(mpit-log show last --json | jq -r '.notes[].text')" \
        "job.sh:3: what 'module load .*' sets is not known.*left out: OMP_NUM_THREADS"
    echo "export OMPI_MCA_$bcast=\`touch ran\`" >unknown.sh
    fails "a value that takes a shell is left out" 0 "unknown.sh:1: OMPI_MCA_$bcast .* only when a shell.*left out" \
        through unknown.sh
    printf '# why\n%s=fastest\n' $bcast >illegal
    fails "an illegal value, with its line" 1 "illegal:2: 'fastest' is not a value" through illegal
    ok "nothing was executed" test ! -e ran
fi

if use_library mpich; then
    printf 'MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=%s\n' recursive_doubling smp >mpich.conf
    like "in mpich.conf the first of two wins" "$(through mpich.conf 4)" allreduce=2x2048
    cp mpich.conf settings
    like "elsewhere the last" "$(through settings 4)" allreduce=0x0
fi

context=
truncate -s 1T huge 2>/dev/null || truncate -s 17M huge
fails "a huge file is refused" 1 '16 MB at most' read_from huge
fails "and an endless one" 1 '16 MB at most' read_from /dev/zero
done_testing
