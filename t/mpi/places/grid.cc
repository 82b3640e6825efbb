// A C++ library for places.c.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

namespace mesh {
template <typename Cell> struct Grid {
    Cell sum = 1;
    void reduce(int count)
    {
        MPI_Allreduce(MPI_IN_PLACE, &sum, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD); // at: c++
        sum++;
    }
};
} // namespace mesh

extern "C" void step()
{
    static mesh::Grid<int> grid;
    grid.reduce(1);
}
