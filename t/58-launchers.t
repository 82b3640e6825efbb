#!/usr/bin/env bash
# mpit-run gets the shim and its variables to the ranks of other hosts, whatever the user forwards.
. t/lib/cluster.sh 2
. t/lib/launchers.sh

for name in openmpi ${MPIT_TEST_LONG:+openmpi5}; do
    use_library "$name" || continue
    mpirun=("${launcher[4]}" --bind-to none)
    two=("${mpirun[@]}" -H 'node1,node2' -n 2)
    reaches "a plain line" "$(both)" "${two[@]}" "$show"
    LD_PRELOAD=$theirs reaches "the user's LD_PRELOAD and -x" "$(both $theirs inherited)" "${two[@]}" -x LD_PRELOAD -x OTHER "$show"
    reaches "-x with values" "$(MPIT_PORTS=9 both $theirs a,b)" "${two[@]}" -x LD_PRELOAD=$theirs -x OTHER=a,b -x MPIT_PORTS=9 "$show"
    reaches "an MPMD line" "$(row node1 && row node2 $theirs)" \
        "${mpirun[@]}" -H node1 -n 1 "$show" : -H node2 -n 1 -x LD_PRELOAD=$theirs "$show"
    reaches "the program's arguments are left alone" "$(both '' '*' '-x LD_PRELOAD=z')" "${two[@]}" --allow-run-as-root "$show" -x LD_PRELOAD=z
    reaches "but not those of env" "$(both $theirs)" "${two[@]}" env LD_PRELOAD=$theirs "$show"
    reaches "mca_base_env_list as an option" "$(both $theirs listed)" \
        "${two[@]}" --mca mca_base_env_list "OTHER=listed;LD_PRELOAD=$theirs" "$show"
    OMPI_MCA_mca_base_env_list=OTHER=x reaches "in the environment" "$(both '' x)" "${two[@]}" "$show"
    [ "$name" != openmpi ] || OMPI_MCA_mca_base_env_list=OTHER=x+A=1 OMPI_MCA_mca_base_env_list_delimiter=+ \
        reaches "with another delimiter" "$(both '' x)" "${two[@]}" "$show"
    mkdir -p "$scratch/.openmpi" && printf '# mine\nmca_base_env_list = A=1;OTHER=filed, too\n' >"$scratch/.openmpi/mca-params.conf"
    HOME=$scratch reaches "and in a file" "$(both '' 'filed, too')" "${two[@]}" "$show"
    printf '%s\n' "-H node1 -n 1 $show" "-H node2 -n 1 $show" >"$scratch/programs"
    reaches "a file of programs" "$(both)" "${mpirun[@]}" --app "$scratch/programs"
    sets "a plain line" "${two[@]}"
    sets "against the list" "${two[@]}" --mca mca_base_env_list 'OTHER=listed;OMP_PLACES=cores'
    watches "a real job" "${two[@]}" "$programs/effects"
    OMPI_MCA_mca_base_env_list=OTHER watches "one with the list" "${two[@]}" "$programs/effects"
done

for name in mpich ${MPIT_TEST_LONG:+mpich5 intelmpi}; do
    use_library "$name" || continue
    two=("${launcher[4]}" -hosts 'node1,node2' -ppn 1)
    LD_PRELOAD=$theirs reaches "a plain line" "$(both $theirs inherited)" "${two[@]}" -n 2 "$show"
    LD_PRELOAD=$theirs reaches "-genvnone keeps out all but ours" "$(both)" "${two[@]}" -genvnone -n 2 "$show"
    sets "against -genvnone and -genv" "${two[@]}" -genvnone -genv OMP_PLACES cores -n 2
    reaches "-envnone" "$(both)" "${two[@]}" -n 2 -envnone "$show"
    reaches "-genvlist" "$(both '' inherited)" "${two[@]}" -genvlist OTHER -n 2 "$show"
    reaches "-genv" "$(MPIT_PORTS=9 both $theirs)" "${two[@]}" -genv LD_PRELOAD $theirs -genv MPIT_PORTS=9 -n 2 "$show"
    reaches "an MPMD line with -envnone, -envlist and -env" "$(row node1 && row node2 $theirs inherited)" \
        "${two[@]}" -n 1 -envnone "$show" : -n 1 -envlist OTHER -env LD_PRELOAD=$theirs "$show"
    reaches "the program's arguments are left alone" "$(both '' '*' '-env LD_PRELOAD z')" "${two[@]}" -n 2 "$show" -env LD_PRELOAD z
    printf '%s\n' "-n 1 -envnone $show" "-n 1 $show" >"$scratch/programs"
    reaches "a file of programs" "$(both)" "${two[@]}" -configfile "$scratch/programs"
done
done_testing
