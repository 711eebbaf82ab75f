#include "textflag.h"

// LFENCE orders the reading as CPUID would, without CPUID's trap to the hypervisor.
TEXT ·readCounter(SB), NOSPLIT, $0-8
	LFENCE
	RDTSC
	LFENCE
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
