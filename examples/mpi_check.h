/* How the MPI examples stop on a failure. */
#ifndef EXAMPLES_MPI_CHECK_H
#define EXAMPLES_MPI_CHECK_H

#include <mdlayout/mpi.h>
#include <stdio.h>

static inline void require(bool condition, const char *complaint)
{
    if (!condition) {
        (void)fprintf(stderr, "%s\n", complaint);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static inline void check(mdl_status status)
{
    require(status == MDL_OK, mdl_status_message(status));
}

#endif
