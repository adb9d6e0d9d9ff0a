#include "textflag.h"

// Each function takes 32 bytes at a time. It may leave the last 31 to its caller, and without AVX2 all of them.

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

// MORE goes back to next if there are 32 more bytes.
#define MORE \
	ADDQ $32, AX \
	CMPQ AX, DX  \
	JLE  next

DATA  marks<>+0(SB)/8, $"\"\"\"\"\\\\\\\\"
DATA  marks<>+8(SB)/4, $"\x9f\x9f\x9f\x9f"
GLOBL marks<>(SB), RODATA, $12

// func skipText(data []byte, i int) (end int, plain bool)
TEXT ·skipText(SB), NOSPLIT, $0-41
	MOVB $0, plain+40(FP)
	START(2)
	VPBROADCASTD marks<>+0(SB), Y0
	VPBROADCASTD marks<>+4(SB), Y1
	VPBROADCASTD marks<>+8(SB), Y2
	VPXOR        Y7, Y7, Y7

next:
	VMOVDQU   (SI)(AX*1), Y3
	VPCMPEQB  -1(SI)(AX*1), Y1, Y4 // after a backslash
	VPCMPEQB  -2(SI)(AX*1), Y1, Y5 // after another
	VPANDN    Y4, Y5, Y5           // after exactly one
	VPSUBUSB  Y3, Y2, Y6           // has its high bit set for a control character
	VPCMPEQB  Y3, Y0, Y3           // a quote
	VPANDN    Y3, Y5, Y3
	VPOR      Y3, Y6, Y6
	VPMOVMSKB Y6, BX
	TESTL     BX, BX
	JNZ       hit
	VPOR      Y4, Y7, Y7
	MORE
	JMP leave

hit:
	BSFL      BX, CX
	ADDQ      CX, AX
	LEAL      -1(BX), CX
	XORL      CX, BX // the bytes up to that one
	VPMOVMSKB Y4, CX
	ANDL      CX, BX
	VPMOVMSKB Y7, CX
	ORL       CX, BX
	JNZ       leave
	CMPB      (SI)(AX*1), $'"'
	SETEQ     plain+40(FP)

leave:
	VZEROUPPER

done:
	MOVQ AX, end+32(FP)
	RET

// func skipToPair(data []byte, i int, first, second byte) int
TEXT ·skipToPair(SB), NOSPLIT, $0-48
	START(1)
	VPBROADCASTB first+32(FP), Y0
	VPBROADCASTB second+33(FP), Y1

next:
	VPCMPEQB  -1(SI)(AX*1), Y0, Y2
	VPCMPEQB  (SI)(AX*1), Y1, Y3
	VPAND     Y2, Y3, Y2
	VPMOVMSKB Y2, BX
	TESTL     BX, BX
	JNZ       hit
	MORE
	INCL      BX

hit:
	BSFL BX, BX
	ADDQ BX, AX
	VZEROUPPER

done:
	MOVQ AX, ret+40(FP)
	RET
