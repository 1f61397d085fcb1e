package interp_test

import (
	"testing"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/tooltest"
)

const references = `layout(buffer_reference) buffer Node;
	layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int value; };
	layout(buffer_reference, buffer_reference_align = 4) buffer Word { int word; };
	layout(buffer_reference, buffer_reference_align = 16) buffer Quad { ivec4 quad; };
	layout(push_constant) uniform P { Node list; uint64_t whole; uvec2 halves; };`

func TestBufferAddressesAgreeWithTheDriver(t *testing.T) {
	driver := openDriver(t)
	for _, body := range []string{
		"int s = 0; for (Node k = list; uint64_t(k) != 0; k = k.next) s = s * 3 + k.value; o[i] = s;",
		"Word w = Word(whole + 4 * i); w.word += i + 1; o[i] = (Word(whole) + 4 + i).word;",
		`if (i == 0) { list.next.value = Word(halves).word; list.next = list; }
		 o[i] = int(uint64_t(list) - uint64_t(list));`,
	} {
		m := kernel(t, references, body)
		if mismatch := disagreement(t, driver, m, inputsFor(t, m, 1)); mismatch != nil {
			t.Errorf("%s: %v", body, mismatch)
		}
	}
}

func TestBufferAddresses(t *testing.T) {
	for _, c := range []row{
		{"Word(whole + 4 * i).word = i; o[i] = (Word(whole + 8) + (i - 2)).word;", exactly(0, 1, 2, 3)},
		{"o[i] = Word(whole + 4 * 5000).word;", because("accesses offset 20000 of buffer @")},
		{"ivec4 v = Quad(whole + 4).quad; o[i] = v.x;", because("not a multiple of 16")},
		{"o[i] = list.next.next.next.value;", because("null pointer")},
		{"o[i] = int(uint64_t(list));", because("the implementation's choice")},
		{"o[i] = Word(whole & ~15ul).word;", because("the implementation's choice")},
		{"Word(whole).word = i;", because("data race")},
	} {
		t.Run(c.body, func(t *testing.T) {
			t.Parallel()
			c.check(t, run(t, kernel(t, references, c.body)))
		})
	}
}

// pointing returns a shader of one invocation, with typed and untyped variables for the buffers of [counting].
func pointing(t testing.TB, body string) *ir.Module {
	m := tooltest.Assemble(t, `; Version: 1.6
		OpCapability Shader
		OpCapability VariablePointers
		OpCapability UntypedPointersKHR
		OpCapability Int16
		OpCapability StorageBuffer16BitAccess
		OpExtension "SPV_KHR_untyped_pointers"
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main" %in %out
		OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %block Block
		OpMemberDecorate %block 0 Offset 0
		OpMemberDecorate %block 1 Offset 16
		OpDecorate %four ArrayStride 4
		OpDecorate %many ArrayStride 4
		OpDecorate %toInt ArrayStride 4
		OpDecorate %toAny ArrayStride 2
		OpDecorate %in DescriptorSet 0
		OpDecorate %in Binding 0
		OpDecorate %out DescriptorSet 0
		OpDecorate %out Binding 1
		%void = OpTypeVoid
		%bool = OpTypeBool
		%int = OpTypeInt 32 0
		%short = OpTypeInt 16 0
		%c0 = OpConstant %int 0
		%c1 = OpConstant %int 1
		%c2 = OpConstant %int 2
		%c4 = OpConstant %int 4
		%c8 = OpConstant %int 8
		%four = OpTypeArray %int %c4
		%many = OpTypeRuntimeArray %int
		%block = OpTypeStruct %four %many
		%toBlock = OpTypePointer StorageBuffer %block
		%toInt = OpTypePointer StorageBuffer %int
		%toAny = OpTypeUntypedPointerKHR StorageBuffer
		%null = OpConstantNull %toInt
		%in = OpVariable %toBlock StorageBuffer
		%out = OpUntypedVariableKHR %toAny StorageBuffer %block
		%action = OpTypeFunction %void
		%main = OpFunction %void None %action
		%entry = OpLabel
		%second = OpAccessChain %toInt %in %c0 %c1
		`+body+`
		OpReturn
		OpFunctionEnd`)
	tooltest.Validate(t, m)
	return m
}

func TestVariableAndUntypedPointers(t *testing.T) {
	const result = "\n%r = OpLoad %int %p\nOpStore %out %r"
	for _, c := range []row{
		{"%p = OpPtrAccessChain %toInt %second %c2" + result, exactly(3, 0, 0, 0)},
		{"%p = OpPtrAccessChain %toInt %second %c4" + result, because("the implementation's choice")},
		{"%p = OpPtrAccessChain %toInt %second %c8\nOpStore %out %c2", exactly(2, 0, 0, 0)},
		{`%q = OpPtrAccessChain %toInt %second %c2
		 %r = OpPtrDiff %int %q %second
		 OpStore %out %r`, exactly(2, 0, 0, 0)},
		{`%none = OpPtrEqual %bool %second %null
		 %p = OpSelect %toInt %none %null %second` + result, exactly(1, 0, 0, 0)},
		{`%some = OpPtrNotEqual %bool %second %null
		 %p = OpSelect %toInt %some %null %second` + result, because("null pointer")},
		{`%p = OpUntypedAccessChainKHR %toAny %block %out %c0 %c2
		 %r = OpUntypedArrayLengthKHR %int %block %out 1
		 OpStore %p %r`, exactly(0, 0, 4, 0)},
		{`OpStore %out %c2
		 %p = OpUntypedPtrAccessChainKHR %toAny %short %out %c1
		 %h = OpUConvert %short %c1
		 OpStore %p %h`, exactly(0x10002, 0, 0, 0)},
		{`%p = OpUntypedPtrAccessChainKHR %toAny %short %out %c1
		 OpStore %p %c1`, because("not a multiple of 4")},
		{"OpCopyMemorySized %out %second %c8", exactly(1, 2, 0, 0)},
	} {
		t.Run(c.body, func(t *testing.T) {
			c.check(t, run(t, pointing(t, c.body)))
		})
	}
}
