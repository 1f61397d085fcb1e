package tokens_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/refract/refract/internal/source/tokens"
)

func TestFunctions(t *testing.T) {
	const text = `#define OPEN { \
  {
namespace n { // void comment() {
template <int N = 3> __global__ void __launch_bounds__(256) kernel(int x = f()) {
  if (x) { puts("}\"}"); } /* } */
}
struct __align__(8) S { S &operator=(S s) { return *this; } int x; };
int table[] = {f(1), 1'000};
cbuffer C : register(b0) { float y; }
[numthreads(1, 1, 1)] void entry() { char c = '{'; } }`
	var got string
	for _, f := range tokens.Functions(tokens.Code(tokens.Split(text))) {
		first, last := f.Lines()
		got += fmt.Sprintf("%s %d-%d;", f.Name.Text, first, last)
	}
	if got != "kernel 4-6;operator 7-7;entry 10-10;" {
		t.Errorf("got %s", got)
	}
}

func TestAnyTextIsSplitIntoItsOwnPieces(t *testing.T) {
	const alphabet = "a1e.+'\"\\/*#\n (){}<[;"
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		all, end := tokens.Split(string(text)), 0
		for _, token := range all {
			if token.Offset < end || string(text[token.Offset:token.End()]) != token.Text {
				t.Fatalf("%q gives %v", text, all)
			}
			end = token.End()
		}
		tokens.Functions(tokens.Code(all))
	}
}
