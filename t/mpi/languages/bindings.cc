// The C++ bindings of MPI-2, for main.c.
#include <algorithm>
#include <mpi.h>

extern "C" void cxx_start()
{
    MPI::Init();
}

extern "C" void cxx_end()
{
    MPI::Finalize();
}

extern "C" void cxx_sum(const int *mine, int *sums, const int *count, const MPI_Fint *op)
{
    std::copy_n(mine, *count, sums);
    MPI::COMM_WORLD.Allreduce(MPI_IN_PLACE, sums, *count, MPI::INTEGER, MPI_Op_f2c(*op));
}
