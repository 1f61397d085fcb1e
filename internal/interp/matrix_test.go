package interp_test

import (
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
)

func TestCooperativeMatrices(t *testing.T) {
	const types = `#pragma use_vulkan_memory_model
		#define A coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseA>
		#define B coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseB>
		#define C coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseAccumulator>
		#define F(use) coopmat<float, gl_ScopeSubgroup, 2, 2, gl_MatrixUse##use>
		#define CREATE(clamp) createTensorLayoutNV(2, gl_CooperativeMatrixClampMode##clamp##NV)
		#define SLICE(layout, column) sliceTensorLayoutNV(setTensorLayoutDimensionNV(layout, 2, 4), 0, 2, column, 2)
		layout(buffer_reference) buffer Block { int first, second; };
		int decode(const in Block b, const in uint block[2], const in uint at[2]) { return b.second * 10 + int(at[1]); }
		int place(const in uint row, const in uint column, const in int old) { return old + int(10 * row + column); }
		shared int s[4];`
	const store = "coopMatStore(c, o, 0, 2, 0);"
	for _, c := range []row{
		// (0 1; 2 3) times (4 6; 5 7), plus one
		{
			`A a; B b; coopMatLoad(a, n, 0, 2, 0); coopMatLoad(b, n, 4, 2, 1);
			 C c = coopMatMulAdd(a, b, C(1));` + store,
			exactly(6, 8, 24, 34),
		},
		{`F(A) a; F(B) b; coopMatLoad(a, x, 0, 4, 0); coopMatLoad(b, x, 4, 2, 0);
		 C c = C(coopMatMulAdd(a, b, F(Accumulator)(0)) * 4.0);` + store, exactly(6, 7, 46, 55)},
		{"C c = C(3) + C(1); coopMatPerElementNV(c, c, place);" + store, exactly(4, 5, 14, 15)},
		{"s[i] = i; barrier(); C c; coopMatLoad(c, s, 0, 2, 1);" + store, exactly(0, 2, 1, 3)},
		{"s[i] = i; C c; coopMatLoad(c, s, 0, 2, 0);" + store, because("data race")},
		{"coopMatStore(C(1), s, 0, 2, 0); o[i] = s[i];", because("data race")},
		{"C c; coopMatLoad(c, n, 2 * (i & 1), 2, 0);" + store, because("differently")},
		{"C c; coopMatLoad(c, n, 1, 2, 0);" + store, because("multiples of 8")},
		{"C c = C(1); if (i > 0)" + store, because("without all")},
		{"C c; coopMatLoadTensorNV(c, n, 0, SLICE(CREATE(Undefined), 1));" + store, exactly(1, 2, 5, 6)},
		{"C c; coopMatLoadTensorNV(c, n, 0, SLICE(CREATE(Undefined), 3));" + store, because("element 4 of 4")},
		{"C c; coopMatLoadTensorNV(c, n, 0, SLICE(CREATE(Constant), 3));" + store, exactly(3, 0, 7, 0)},
		{"C c; coopMatLoadTensorNV(c, n, 0, SLICE(CREATE(Repeat), 3));" + store, exactly(3, 0, 7, 4)},
		{`C c; coopMatLoadTensorNV(c, n, 0, SLICE(CREATE(Undefined), 1),
		 createTensorViewNV(2, false, 1, 0));` + store, exactly(1, 5, 2, 6)},
		{`C c; tensorLayoutNV<2> t = setTensorLayoutBlockSizeNV(CREATE(Undefined), 1, 2);
		 coopMatLoadTensorNV(c, n, 0, SLICE(t, 1), decode);` + store, exactly(11, 30, 51, 70)},
	} {
		t.Run(c.body, func(t *testing.T) {
			t.Parallel()
			m := kernel(t, types, c.body)
			inputs := counting(t, m)
			inputs.SubgroupSize = 4
			c.check(t, interp.Run(m, inputs, interp.Options{}))
		})
	}
}

func TestADeviceDealsOutAMatrixItsOwnWay(t *testing.T) {
	m := kernel(t, "#pragma use_vulkan_memory_model",
		"coopmat<int, gl_ScopeSubgroup, 2, 2, gl_MatrixUseA> a; coopMatLoad(a, n, 0, 2, 0); o[i] = a[0];")
	inputs := counting(t, m)
	because("not fixed").check(t, interp.Run(m, inputs, interp.Options{}))
	inputs.SubgroupSize = 4
	r := interp.Run(m, inputs, interp.Options{})
	if r.Judge(r) != (interp.Comparison{}) || r.JudgeOutputs(&shaderio.Outputs{}).Undecided == "" {
		t.Errorf("against a compiler: %+v; against a device: %+v", r.Judge(r), r.JudgeOutputs(&shaderio.Outputs{}))
	}
}
