// An error handler may throw. With an argument, an operator does, which must not unwind the library.

#include <mpi.h>

#include <cstdio>
#include <stdexcept>

static void to_exception(MPI_Comm *, int *code, ...) { throw *code; }
static void bad_operator(void *, void *, int *, MPI_Datatype *) { throw std::runtime_error("from an operator"); }

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	MPI_Errhandler handler;
	MPI_Comm_create_errhandler(to_exception, &handler);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
	int caught = 0, x = 0, y = 0;
	for (int i = 0; i < 1000; i++) {
		MPI_Request request;
		try {
			i % 2 ? MPI_Irecv(&x, 1, MPI_INT, 77, 0, MPI_COMM_WORLD, &request) : MPI_Send(&x, 1, MPI_INT, 77, 0, MPI_COMM_WORLD);
		} catch (int code) {
			caught += code == MPI_ERR_RANK;
		}
		MPI_Barrier(MPI_COMM_WORLD);
	}
	if (argc > 1) try {
		MPI_Op op;
		MPI_Op_create(bad_operator, 1, &op);
		MPI_Reduce_local(&x, &y, 1, MPI_INT, op);
	} catch (...) {
	}
	MPI_Finalize();
	std::puts(caught == 1000 ? "ok" : "not caught");
}
