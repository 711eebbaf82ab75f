#include "go_asm.h"
#include "textflag.h"

// The fence keeps readings in order. RDTSC leaves the upper half in DX.
#define READ \
	LFENCE;       \
	RDTSC;        \
	SHLQ $32, DX; \
	ORQ  DX, AX

TEXT ·Counter(SB), NOSPLIT, $0-8
	READ
	MOVQ AX, ret+0(FP)
	RET

TEXT ·Pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

TEXT ·watch(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	MOVQ Stretch_First(DI), SI     // the last reading
	MOVQ Stretch_Until(DI), R8
	MOVQ Stretch_Threshold(DI), R9

loop:
	CMPQ SI, R8
	JGE  done
	READ
	MOVQ SI, BX                    // the step's start
	MOVQ AX, SI
	SUBQ BX, AX                    // its length
	CMPQ AX, R9
	JCS  loop                      // unsigned, so that a step back goes on
	TESTQ AX, AX
	JLT  back

	ADDQ AX, Stretch_Lost(DI)
	CMPQ AX, Stretch_Longest(DI)
	JLE  store
	MOVQ AX, Stretch_Longest(DI)

store:
	MOVQ Stretch_Count(DI), CX
	INCQ Stretch_Count(DI)
	CMPQ CX, (Stretch_Gaps+8)(DI)
	JGE  loop
	SHLQ $4, CX
	ADDQ Stretch_Gaps(DI), CX
	MOVQ BX, Gap_Start(CX)
	MOVQ AX, Gap_Length(CX)
	JMP  loop

back:
	INCQ Stretch_Backwards(DI)

done:
	MOVQ SI, Stretch_Last(DI)
	RET
