/* Attributes, their callbacks, and the names of objects. */

#include "check.h"

/* Each value points into this string, and its letter is logged when it is deleted. */
static char letters[] = "abcdef", deleted[16];

static int copy_as_next(MPI_Comm comm, int key, void *state, void *in, void *out, int *keep) {
	CHECK(state == deleted);
	*(char **)out = (char *)in + 1, *keep = 1;
	return MPI_SUCCESS;
}

static int log_deletion(MPI_Comm comm, int key, void *value, void *log) {
	strncat(log, value, 1);
	return MPI_Barrier(comm); /* a callback may use the library, even inside MPI_Finalize */
}

static int log_type_deletion(MPI_Datatype type, int key, void *value, void *log) { return strncat(log, value, 1), MPI_SUCCESS; }
static int refuse_copy(MPI_Comm comm, int key, void *state, void *in, void *out, int *keep) { return MPI_ERR_OTHER; }

static int letter(MPI_Comm comm, int key) {
	char *value;
	return ASK(MPI_Comm_get_attr, comm, key, &value) ? *value : 0;
}

static void copying_and_deleting(void) {
	int own, copied, dropped;
	MPI_Comm_create_keyval(copy_as_next, log_deletion, &own, deleted);
	MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &copied, NULL);
	MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &dropped, NULL);
	MPI_Comm comm, dup, idup, split;
	MPI_Comm_dup(WORLD, &comm);
	MPI_Comm_set_attr(comm, own, letters);
	MPI_Comm_set_attr(comm, copied, letters);
	MPI_Attr_put(comm, dropped, letters);
	MPI_Comm_dup(comm, &dup);
	CHECK(letter(dup, own) == 'b' && letter(dup, copied) == 'a' && !letter(dup, dropped) && letter(comm, dropped) == 'a');
	MPI_Comm_split(comm, 0, 0, &split);
	CHECK(!letter(split, copied));

	/* MPI_Comm_idup copies what is there when it is called. */
	MPI_Request request;
	MPI_Comm_idup(dup, &idup, &request);
	MPI_Comm_delete_attr(dup, copied);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	CHECK(letter(idup, own) == 'c' && letter(idup, copied) == 'a' && !letter(dup, copied));

	MPI_Comm_set_attr(comm, own, letters + 5);
	MPI_Comm_delete_attr(dup, own);
	MPI_Comm_free_keyval(&own); /* its attributes keep their callbacks */
	EQUAL(own, MPI_KEYVAL_INVALID);
	MPI_Comm_free(&idup);
	MPI_Comm_free(&comm);
	TEXT(deleted, "abcf");

	MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &own, NULL);
	MPI_Comm_set_attr(dup, own, NULL);
	MPI_Comm_set_errhandler(dup, MPI_ERRORS_RETURN);
	RAISES(MPI_ERR_OTHER, MPI_Comm_dup(dup, &comm));
}

static void on_datatypes(void) {
	int key;
	char log[4] = "", *value;
	MPI_Datatype type, dup;
	MPI_Type_create_keyval(MPI_TYPE_DUP_FN, log_type_deletion, &key, log);
	MPI_Type_contiguous(2, MPI_INT, &type);
	MPI_Type_set_attr(type, key, letters);
	MPI_Type_dup(type, &dup);
	CHECK(ASK(MPI_Type_get_attr, dup, key, &value) && value == letters);
	MPI_Type_free(&type);
	MPI_Type_free(&dup);
	TEXT(log, "aa");
}

static void predefined(void) {
	int *value;
	CHECK(ASK(MPI_Comm_get_attr, WORLD, MPI_TAG_UB, &value) && *value >= 32767);
	MPI_Sendrecv(NULL, 0, MPI_INT, right, *value, NULL, 0, MPI_INT, left, *value, WORLD, MPI_STATUS_IGNORE);
	CHECK(ASK(MPI_Comm_get_attr, WORLD, MPI_APPNUM, &value) && *value == 0);
}

static void names(void) {
	char name[MPI_MAX_OBJECT_NAME], too_long[2 * MPI_MAX_OBJECT_NAME] = "";
	EQUAL(ASK(MPI_Comm_get_name, WORLD, name), 14);
	TEXT(name, "MPI_COMM_WORLD");
	EQUAL(ASK(MPI_Type_get_name, MPI_DOUBLE, name), 10);
	TEXT(name, "MPI_DOUBLE");
	MPI_Comm dup;
	MPI_Comm_dup(WORLD, &dup);
	EQUAL(ASK(MPI_Comm_get_name, dup, name), 0);
	MPI_Comm_set_name(dup, "mine");
	EQUAL(ASK(MPI_Comm_get_name, dup, name), 4);
	TEXT(name, "mine");
	MPI_Comm_set_name(dup, memset(too_long, 'x', sizeof too_long - 1));
	EQUAL(ASK(MPI_Comm_get_name, dup, name), MPI_MAX_OBJECT_NAME - 1);
}

int main(void) {
	start();
	copying_and_deleting();
	on_datatypes();
	predefined();
	names();

	/* MPI_Finalize deletes the attributes of MPI_COMM_SELF, newest first. */
	*deleted = 0;
	EACH(i, 3) {
		int key;
		MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, log_deletion, &key, deleted);
		MPI_Comm_set_attr(MPI_COMM_SELF, key, letters + i);
	}
	finish();
	TEXT(deleted, "cba");
}
