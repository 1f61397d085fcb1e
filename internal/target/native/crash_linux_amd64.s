#include "textflag.h"

// handler is a C signal handler, and may run on a thread that Go does not know.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	MOVQ  DI, BX

	// A driver's threads often fault together. One prints, and the rest wait.
wait:
	MOVL  $1, AX
	XCHGL AX, ·crashed(SB)
	TESTL AX, AX
	JNZ   wait

	LEAQ ·crashFrames(SB), DI
	MOVL $48, SI
	MOVQ ·libcBacktrace(SB), AX
	CALL AX

	// The first two frames are this handler and the signal's trampoline.
	LEAQ ·crashFrames+16(SB), DI
	LEAL -2(AX), SI
	MOVL $2, DX
	MOVQ ·libcPrint(SB), AX
	CALL AX

	// Restore the default action, which the signal meets once this returns.
	MOVQ BX, DI
	XORL SI, SI
	MOVQ ·libcSignal(SB), AX
	CALL AX
	MOVQ BX, DI
	MOVQ ·libcRaise(SB), AX
	CALL AX
	POPQ BX
	RET

TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
