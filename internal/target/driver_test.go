package target

import (
	"testing"

	"github.com/refract/refract/internal/proc"
)

func TestADriversCrashIsNamedByItsStack(t *testing.T) {
	const stack = "/lib/libvk.so(+0x33f498)[0x7f840d93f498]\n/lib/libvk.so(compile+0x10)[0x7f840d000010]\n"
	for said, want := range map[string]string{
		"":             "segmentation fault in libvk.so+0x33f498, compile",
		"lost a phi\n": "segmentation fault after: lost a phi in libvk.so+0x33f498, compile",
	} {
		r := proc.Result{Ending: proc.Signalled, Signal: "segmentation fault", Stderr: []byte(said + stack)}
		if o, err := withStack(r, judge(r)); err != nil || o.Message != want {
			t.Errorf("got %q, %v; want %q", o.Message, err, want)
		}
	}
}
