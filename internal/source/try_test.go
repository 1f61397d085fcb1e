package source_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/refract/refract/internal/source"
)

func TestTryTurnsOnlyAPanicIntoIllFormed(t *testing.T) {
	err := source.Try(func() error { panic("a vector is too short") })
	if _, ok := errors.AsType[*source.IllFormed](err); !ok || !strings.Contains(err.Error(), "a vector is too short") {
		t.Errorf("a panic gives %v", err)
	}
	if err := source.Try(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("an error becomes %v", err)
	}
}
