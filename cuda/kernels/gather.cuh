// The indexed loads of gather and gather_md. Component d of item k is at k*item_step + d*dim_step.
//
// Indices are 32 bits wide, as on the CPU, and addresses are worked out in 64. An item is mixed with
// its place in the order before it joins the tally, or any permutation would give the same sum.
#define GATHER_ITEMS(name, element, DIMS) \
	KERNEL gather_##name(u64 *sums, const element *__restrict__ data, const unsigned *__restrict__ index, u64 n, u64 item_step, u64 dim_step) { \
		u64 sum = 0, step = thread_count(), i = thread_index(); \
		for (; i + (ITEMS_IN_FLIGHT - 1) * step < n; i += ITEMS_IN_FLIGHT * step) { \
			u64 at[ITEMS_IN_FLIGHT]; \
			for (int k = 0; k < ITEMS_IN_FLIGHT; k++) \
				at[k] = index[i + k * step] * item_step; \
			for (int k = 0; k < ITEMS_IN_FLIGHT; k++) \
				sum += ITEM_##DIMS(at[k]) ^ (i + k * step); \
		} \
		for (; i < n; i += step) { \
			u64 at = index[i] * item_step; \
			sum += ITEM_##DIMS(at) ^ i; \
		} \
		tally(sums, sum); \
	}

enum { ITEMS_IN_FLIGHT = 4 };

#define ITEM_1(at) ((u64)data[at])
#define ITEM_3(at) ((u64)data[at] + data[(at) + dim_step] + data[(at) + 2 * dim_step])

GATHER_ITEMS(8x1, u64, 1)
GATHER_ITEMS(8x3, u64, 3)
GATHER_ITEMS(4x1, unsigned, 1)
GATHER_ITEMS(4x3, unsigned, 3)
