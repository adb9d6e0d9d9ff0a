#include "textflag.h"

// Each function takes 32 bytes at a time. It leaves the last 31 to its caller, and without AVX2 all of them.

// START loads the data into SI, the index into AX, and the last index that has 32 bytes into DX.
#define START(lookBack) \
	MOVQ data_base+0(FP), SI \
	MOVQ data_len+8(FP), DX  \
	MOVQ i+24(FP), AX        \
	SUBQ $32, DX             \
	CMPQ AX, DX              \
	JGT  done                \
	CMPQ AX, $lookBack       \
	JLT  done                \
	CMPB ·hasAVX2(SB), $0    \
	JEQ  done

// UNTIL goes back to next while found has no byte set and there is more, and leaves the index in AX.
#define UNTIL(found) \
	VPMOVMSKB found, BX \
	TESTL     BX, BX    \
	JNZ       hit       \
	ADDQ      $32, AX   \
	CMPQ      AX, DX    \
	JLE       next      \
	INCL      BX        \
hit:                    \
	BSFL      BX, BX    \
	ADDQ      BX, AX    \
	VZEROUPPER

DATA  marks<>+0(SB)/2, $"\"\\"
GLOBL marks<>(SB), RODATA, $2

// func skipToQuote(data []byte, i int) int
TEXT ·skipToQuote(SB), NOSPLIT, $0-40
	START(2)
	VPBROADCASTB marks<>+0(SB), Y0
	VPBROADCASTB marks<>+1(SB), Y1

next:
	VPCMPEQB (SI)(AX*1), Y0, Y2   // a quote
	VPCMPEQB -1(SI)(AX*1), Y1, Y3 // after a backslash
	VPCMPEQB -2(SI)(AX*1), Y1, Y4 // after another
	VPANDN   Y3, Y4, Y3           // after exactly one
	VPANDN   Y2, Y3, Y2
	UNTIL(Y2)

done:
	MOVQ AX, ret+32(FP)
	RET

// func skipToPair(data []byte, i int, first, second byte) int
TEXT ·skipToPair(SB), NOSPLIT, $0-48
	START(1)
	VPBROADCASTB first+32(FP), Y0
	VPBROADCASTB second+33(FP), Y1

next:
	VPCMPEQB -1(SI)(AX*1), Y0, Y2
	VPCMPEQB (SI)(AX*1), Y1, Y3
	VPAND    Y2, Y3, Y2
	UNTIL(Y2)

done:
	MOVQ AX, ret+40(FP)
	RET

// func skipToEither(data []byte, i int, a, b byte) int
TEXT ·skipToEither(SB), NOSPLIT, $0-48
	START(0)
	VPBROADCASTB a+32(FP), Y0
	VPBROADCASTB b+33(FP), Y1

next:
	VMOVDQU  (SI)(AX*1), Y3
	VPCMPEQB Y3, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	VPOR     Y2, Y3, Y2
	UNTIL(Y2)

done:
	MOVQ AX, ret+40(FP)
	RET
