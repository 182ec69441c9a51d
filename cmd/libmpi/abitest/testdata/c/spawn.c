/* The program spawns itself. Each child tells the parents its application number and its arguments. */

#include "check.h"

enum { REPORT = 32 };

static int child(MPI_Comm parent, int argc, char **argv) {
	int *application;
	char report[REPORT], name[MPI_MAX_OBJECT_NAME];
	CHECK(ASK(MPI_Comm_get_name, parent, name));
	TEXT(name, "MPI_COMM_PARENT");
	CHECK(ASK(MPI_Comm_get_attr, WORLD, MPI_APPNUM, &application));
	int length = sprintf(report, "%d of %d, app %d", rank, size, *application);
	for (int i = 1; i < argc; i++) length += sprintf(report + length, " [%s]", argv[i]);
	MPI_Allgather(report, REPORT, MPI_CHAR, NULL, 0, MPI_CHAR, parent);
	MPI_Comm_disconnect(&parent);
	MPI_Comm_get_parent(&parent);
	CHECK(parent == MPI_COMM_NULL);
	return MPI_Finalize();
}

static void hear(MPI_Comm children, int n, const char **wanted) {
	char reports[MAX_RANKS][REPORT];
	EQUAL(ASK(MPI_Comm_remote_size, children), n);
	MPI_Allgather(NULL, 0, MPI_CHAR, reports, REPORT, MPI_CHAR, children);
	EACH(i, n) TEXT(reports[i], wanted[i]);
	MPI_Comm_disconnect(&children);
}

int main(int argc, char **argv) {
	MPI_Comm comm;
	start();
	MPI_Comm_get_parent(&comm);
	if (comm != MPI_COMM_NULL) return child(comm, argc, argv);

	int root = size - 1, codes[] = {-1, -1};
	MPI_Comm_spawn(rank == root ? argv[0] : NULL, MPI_ARGV_NULL, 2, MPI_INFO_NULL, root, WORLD, &comm, codes);
	HOLDS(codes, MPI_SUCCESS, MPI_SUCCESS);
	hear(comm, 2, (const char *[]){"0 of 2, app 0", "1 of 2, app 0"});

	char *programs[] = {argv[0], argv[0]}, **arguments[] = {(char *[]){"a b", "c", NULL}, (char *[]){NULL}};
	MPI_Info hints[] = {MPI_INFO_NULL, MPI_INFO_NULL};
	MPI_Comm_spawn_multiple(2, programs, arguments, INTS(1, 2), hints, 0, WORLD, &comm, MPI_ERRCODES_IGNORE);
	hear(comm, 3, (const char *[]){"0 of 3, app 0 [a b] [c]", "1 of 3, app 1", "2 of 3, app 1"});

	errors_return();
	RAISES(MPI_ERR_SPAWN, MPI_Comm_spawn("./no such program", MPI_ARGV_NULL, 2, MPI_INFO_NULL, root, WORLD, &comm, codes));
	if (rank == root) EACH(i, 2) RAISES(MPI_ERR_SPAWN, codes[i]);
	return finish();
}
