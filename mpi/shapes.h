// The derived datatype and the graph of neighbours. A process has one of each at a time.

static MPI_Datatype derived;
static MPI_Comm graph;

static MPI_Datatype datatype(int which) {
	MPI_Datatype types[] = {[GB_CHAR] = mpi.CHAR, [GB_SIGNED_CHAR] = mpi.SIGNED_CHAR, [GB_INT] = mpi.INT, [GB_FLOAT] = mpi.FLOAT, [GB_DERIVED] = derived};
	return types[which];
}

static int call_make_type(int base, size_t extent, int blocks, int stride, int *starts, int *lengths) {
	MPI_Datatype shape;
	if (starts)
		TRY(mpi.Type_indexed(blocks, lengths, starts, datatype(base), &shape));
	else if (stride)
		TRY(mpi.Type_vector(blocks, *lengths, stride, datatype(base), &shape));
	else
		TRY(mpi.Type_contiguous(*lengths, datatype(base), &shape));
	TRY(mpi.Type_create_resized(shape, 0, extent, &derived));
	TRY(mpi.Type_free(&shape));
	return mpi.Type_commit(&derived);
}

static int call_free_type(void) { return mpi.Type_free(&derived); }

static int call_grid(int ranks, int dimensions, int *sides) { return mpi.Dims_create(ranks, dimensions, sides); }

static int call_open_graph(int in, int *sources, int out, int *destinations, int *weights) {
	return mpi.Dist_graph_create_adjacent(mpi.COMM_WORLD, in, sources, weights, out, destinations, weights, mpi.INFO_NULL, 0, &graph);
}

static int call_close_graph(void) { return mpi.Comm_free(&graph); }
