package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// JSONError returns an error of package json in plain words, with its line in text.
func JSONError(text []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = shape.Offset, fmt.Errorf("this %s does not belong there", shape.Value)
	} else {
		return err
	}
	return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")), err)
}
