/* meter is the value of one of the library's counters, counted from the first call for it. */

static long long meter(const char *name) {
	static MPI_T_pvar_session session;
	static MPI_T_pvar_handle handles[64];
	int index, ignored;
	unsigned long long value;
	if (!session) MPI_T_init_thread(MPI_THREAD_SINGLE, &ignored), MPI_T_pvar_session_create(&session);
	EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
	if (!handles[index]) MPI_T_pvar_handle_alloc(session, index, NULL, &handles[index], &ignored), MPI_T_pvar_start(session, handles[index]);
	EQUAL(MPI_T_pvar_read(session, handles[index], &value), MPI_SUCCESS);
	return value;
}
