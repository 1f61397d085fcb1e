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

	// After a call through a null pointer there is nothing to unwind from, so
	// take the caller's place. 160 and 168 are rsp and rip in a ucontext_t.
	CMPQ 168(DX), $4096
	JAE  trace
	MOVQ 160(DX), AX
	MOVQ (AX), AX
	MOVQ AX, 168(DX)
	ADDQ $8, 160(DX)

trace:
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
