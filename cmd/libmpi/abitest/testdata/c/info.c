/* Info objects, and the hints of a communicator. errors.c has their misuse. */

#include "check.h"

static void has_key(MPI_Info info, int n, const char *want) {
	char key[MPI_MAX_INFO_KEY];
	MPI_Info_get_nthkey(info, n, key);
	TEXT(key, want);
}

static void order_of_keys(void) {
	MPI_Info info, copy;
	MPI_Info_create(&info);
	EQUAL(ASK(MPI_Info_get_nkeys, info), 0);
	const char *keys[] = {"z", "a", "Z", "z"};
	EACH(i, LENGTH(keys)) MPI_Info_set(info, keys[i], "value");
	MPI_Info_dup(info, &copy);
	MPI_Info_delete(info, "a");
	EQUAL(ASK(MPI_Info_get_nkeys, info), 2);
	has_key(info, 1, "Z");
	EQUAL(ASK(MPI_Info_get_nkeys, copy), 3);
	EACH(i, 3) has_key(copy, i, keys[i]);
	MPI_Info_free(&copy);
	MPI_Info_free(&info);
	CHECK(info == MPI_INFO_NULL);
}

static void short_buffers(void) {
	MPI_Info info;
	MPI_Info_create(&info);
	MPI_Info_set(info, "key", "hello");
	const char *wanted[] = {"untouched", "", "h", "he", "hel", "hell", "hello", "hello"};
	EACH(room, LENGTH(wanted)) {
		char value[] = "untouched";
		int length = room;
		CHECK(ASK(MPI_Info_get_string, info, "key", &length, value));
		TEXT(value, wanted[room]);
		EQUAL(length, 6);
	}

	char value[] = "untouched";
	int length = 9;
	CHECK(!ASK(MPI_Info_get_string, info, "missing", &length, value));
	CHECK(!ASK(MPI_Info_get_valuelen, info, "missing", &length));
	TEXT(value, "untouched");
	EQUAL(length, 9);

	/* The older calls leave the NUL out of their lengths. */
	CHECK(ASK(MPI_Info_get, info, "key", 3, value));
	TEXT(value, "hel");
	CHECK(ASK(MPI_Info_get_valuelen, info, "key", &length));
	EQUAL(length, 5);
	MPI_Info_free(&info);
}

static void longest_strings(void) {
	char key[MPI_MAX_INFO_KEY] = "", value[MPI_MAX_INFO_VAL + 1] = "", got[sizeof value];
	memset(key, 'k', sizeof key - 1);
	memset(value, 'v', sizeof value - 1);
	MPI_Info info;
	MPI_Info_create(&info);
	MPI_Info_set(info, key, value);
	has_key(info, 0, key);
	CHECK(ASK(MPI_Info_get, info, key, MPI_MAX_INFO_VAL, got));
	TEXT(got, value);
	MPI_Info_free(&info);
}

static int has_hint(MPI_Comm comm) {
	MPI_Info info;
	MPI_Comm_get_info(comm, &info);
	int found = ASK(MPI_Info_get_string, info, "mpi_assert_no_any_tag", INTS(0), NULL);
	MPI_Info_free(&info);
	return found;
}

static void hints(void) {
	MPI_Info info;
	MPI_Info_create_env(0, NULL, &info);
	EQUAL(ASK(MPI_Info_get_nkeys, info), ASK(MPI_Info_get_nkeys, MPI_INFO_ENV));
	MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
	MPI_Comm with, without;
	MPI_Comm_dup_with_info(WORLD, info, &with);
	MPI_Comm_dup(with, &without);
	CHECK(has_hint(with) && !has_hint(without));
	MPI_Comm_set_info(without, info);
	MPI_Info_free(&info);
	CHECK(has_hint(without));
}

int main(void) {
	order_of_keys(); /* Info needs no MPI_Init */
	start();
	short_buffers();
	longest_strings();
	hints();
	return finish();
}
