#include "go_asm.h"
#include "textflag.h"

TEXT ·Counter(SB), NOSPLIT, $0-8
	ISB  $15
	MRS  CNTVCT_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// YIELD does nothing on most cores. ISB waits for some tens of cycles.
TEXT ·Pause(SB), NOSPLIT, $0-0
	ISB $15
	RET

TEXT ·watch(SB), NOSPLIT, $0-8
	MOVD s+0(FP), R0
	MOVD Stretch_First(R0), R1     // the last reading
	MOVD Stretch_Until(R0), R2
	MOVD Stretch_Threshold(R0), R3

loop:
	CMP  R2, R1
	BGE  done
	MOVD R1, R4                    // the step's start
	ISB  $15
	MRS  CNTVCT_EL0, R1
	SUB  R4, R1, R5                // its length
	CMP  R3, R5
	BLO  loop                      // unsigned, so that a step back goes on
	TBNZ $63, R5, back

	MOVD Stretch_Lost(R0), R6
	ADD  R5, R6
	MOVD R6, Stretch_Lost(R0)
	MOVD Stretch_Longest(R0), R6
	CMP  R6, R5
	CSEL GT, R5, R6, R6
	MOVD R6, Stretch_Longest(R0)

	MOVD Stretch_Count(R0), R6
	ADD  $1, R6, R7
	MOVD R7, Stretch_Count(R0)
	MOVD (Stretch_Gaps+8)(R0), R7
	CMP  R7, R6
	BGE  loop
	MOVD Stretch_Gaps(R0), R7
	ADD  R6<<4, R7
	STP  (R4, R5), Gap_Start(R7)
	B    loop

back:
	MOVD $1, R6
	MOVD R6, Stretch_Backwards(R0)

done:
	MOVD R1, Stretch_Last(R0)
	RET
