/* Start-up and shutdown, and the calls that work outside them. */

#include "check.h"

static void has_hint(MPI_Info info, const char *key, const char *want) {
	char value[16];
	CHECK(ASK(MPI_Info_get_string, info, key, INTS(sizeof value), value));
	TEXT(value, want);
}

static void at_any_time(int initialized, int finalized) {
	int flag, major, minor;
	MPI_Initialized(&flag);
	EQUAL(flag, initialized);
	MPI_Finalized(&flag);
	EQUAL(flag, finalized);
	MPI_Get_version(&major, &minor);
	CHECK(major == 5 && minor == 0);
	MPI_Abi_get_version(&major, &minor);
	CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);

	char text[MPI_MAX_LIBRARY_VERSION_STRING];
	int length = ASK(MPI_Get_library_version, text);
	CHECK(length == (int)strlen(text) && strncmp(text, "shmpi ", 6) == 0);
	MPI_Error_string(MPI_ERR_TAG, text, &length);
	CHECK(strstr(text, "MPI_ERR_TAG"));
	EQUAL(class_of(MPI_ERR_TAG), MPI_ERR_TAG);

	MPI_Info info;
	MPI_Abi_get_info(&info);
	has_hint(info, "mpi_aint_size", "8");
	has_hint(info, "mpi_count_size", "8");
	has_hint(info, "mpi_offset_size", "8");
	MPI_Info_free(&info);
}

static void fortran_properties(void) {
	MPI_Info info;
	MPI_Abi_get_fortran_info(&info);
	has_hint(info, "mpi_integer_size", "4");
	has_hint(info, "mpi_real8_supported", "true");
	int yes = -1, no = -1;
	CHECK(ASK(MPI_Abi_get_fortran_booleans, sizeof(int), &yes, &no));
	CHECK(yes == 1 && no == 0);
	errors_return();
	RAISES(MPI_ERR_ABI, MPI_Abi_set_fortran_info(info));
	RAISES(MPI_ERR_ABI, MPI_Abi_set_fortran_booleans(sizeof(int), &yes, &no));
	MPI_Info_free(&info);
}

static void handles_as_integers(void) {
	MPI_Comm dup;
	MPI_Comm_dup(WORLD, &dup);
	CHECK(MPI_Comm_fromint(MPI_Comm_toint(dup)) == dup);
	EQUAL(MPI_Comm_toint(WORLD), (intptr_t)WORLD);
	CHECK(MPI_Type_fromint(MPI_Type_toint(MPI_INT)) == MPI_INT);
	MPI_Comm_free(&dup);
}

int main(int argc, char **argv) {
	at_any_time(0, 0);
	MPI_Init(&argc, &argv);
	find_place();
	at_any_time(1, 0);

	int level;
	MPI_Query_thread(&level);
	EQUAL(level, MPI_THREAD_SINGLE);
	char name[MPI_MAX_PROCESSOR_NAME];
	int length = ASK(MPI_Get_processor_name, name);
	CHECK(length > 0 && length == (int)strlen(name));
	double earlier = MPI_Wtime();
	CHECK(MPI_Wtime() >= earlier && MPI_Wtick() > 0);
	EQUAL(MPI_Pcontrol(1, "ignored"), MPI_SUCCESS);
	handles_as_integers();
	fortran_properties();
	RAISES(MPI_ERR_OTHER, MPI_Init(NULL, NULL));

	finish();
	at_any_time(1, 1);
}
