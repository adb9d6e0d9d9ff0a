#include "textflag.h"

// Both functions take 32 bytes at a time, and compare them with the same bytes one or two
// places earlier. They leave the last 31 to their caller, and so everything without AVX2.

// START loads the data into SI, the index into AX, and the last index that has 32 bytes into DX.
#define START(lookBack) \
	MOVQ data_base+0(FP), SI \
	MOVQ data_len+8(FP), DX  \
	MOVQ i+24(FP), AX        \
	SUBQ $32, DX             \
	CMPQ AX, $lookBack       \
	JLT  done                \
	CMPB ·hasAVX2(SB), $0    \
	JEQ  done

// SPREAD fills a vector with the byte in BX.
#define SPREAD(x, y) \
	VMOVD        BX, x \
	VPBROADCASTB x, y

// func skipToQuote(data []byte, i int) int
TEXT ·skipToQuote(SB), NOSPLIT, $0-40
	START(2)
	MOVL $'"', BX
	SPREAD(X0, Y0)
	MOVL $'\\', BX
	SPREAD(X1, Y1)
	SUBQ $32, AX

next:
	ADDQ      $32, AX
	CMPQ      AX, DX
	JGT       leave
	VPCMPEQB  (SI)(AX*1), Y0, Y2   // a quote
	VPCMPEQB  -1(SI)(AX*1), Y1, Y3 // after a backslash
	VPCMPEQB  -2(SI)(AX*1), Y1, Y4 // after another
	VPANDN    Y3, Y4, Y3           // after exactly one
	VPANDN    Y2, Y3, Y2
	VPMOVMSKB Y2, BX
	BSFL      BX, BX
	JZ        next
	ADDQ      BX, AX

leave:
	VZEROUPPER

done:
	MOVQ AX, ret+32(FP)
	RET

// func skipToPair(data []byte, i int, first, second byte) int
TEXT ·skipToPair(SB), NOSPLIT, $0-48
	START(1)
	MOVBLZX first+32(FP), BX
	SPREAD(X0, Y0)
	MOVBLZX second+33(FP), BX
	SPREAD(X1, Y1)
	SUBQ    $32, AX

next:
	ADDQ      $32, AX
	CMPQ      AX, DX
	JGT       leave
	VPCMPEQB  -1(SI)(AX*1), Y0, Y2
	VPCMPEQB  (SI)(AX*1), Y1, Y3
	VPAND     Y2, Y3, Y2
	VPMOVMSKB Y2, BX
	BSFL      BX, BX
	JZ        next
	ADDQ      BX, AX

leave:
	VZEROUPPER

done:
	MOVQ AX, ret+40(FP)
	RET
