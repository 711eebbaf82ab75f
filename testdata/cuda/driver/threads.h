// The place of the thread that is running, as CUDA names it.
extern struct index { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;
