package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/transform"
)

// Encode returns steps as a TransformationSequence.
func Encode(steps []transform.Step) []byte {
	data := make([]byte, 0, 32*len(steps))
	for _, step := range steps {
		data = appendNested(data, 1, func(data []byte) []byte {
			return appendField(data, protowire.Number(KindOf(step).Tag), reflect.ValueOf(step))
		})
	}
	return data
}

// appendNested appends a field whose length is known only once contents has written it.
func appendNested(data []byte, number protowire.Number, contents func([]byte) []byte) []byte {
	data = protowire.AppendTag(data, number, protowire.BytesType)
	start := len(data)
	data = contents(append(data, 0))
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(data, start, start+1, protowire.AppendVarint(length[:0], uint64(len(data)-start-1))...)
}

func appendField(data []byte, number protowire.Number, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		return appendNested(data, number, func(data []byte) []byte {
			for _, f := range fieldsOf(v.Type()) {
				data = appendField(data, f.number, v.Field(f.index))
			}
			return data
		})
	case v.IsZero() || kind == reflect.Slice && v.Len() == 0:
		return data
	case kind == reflect.Bool:
		return append(protowire.AppendTag(data, number, protowire.VarintType), 1)
	case kind != reflect.Slice:
		return protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), v.Uint())
	case v.Type().Elem().Kind() == reflect.Struct:
		for i := range v.Len() {
			data = appendField(data, number, v.Index(i))
		}
		return data
	}
	return appendNested(data, number, func(data []byte) []byte {
		for i := range v.Len() {
			data = protowire.AppendVarint(data, v.Index(i).Uint())
		}
		return data
	})
}

// Decode reads a TransformationSequence, in the binary form or as JSON.
func Decode(data []byte) ([]transform.Step, error) {
	steps, err := decodeBinary(data)
	if err != nil {
		if text, _ := files.Text(data); bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return decodeJSON(text)
		}
	}
	return steps, err
}

var errNotSteps = errors.New("truncated, or not a list of steps")

func decodeBinary(data []byte) (steps []transform.Step, err error) {
	err = eachField(data, func(number protowire.Number, wire protowire.Type, message []byte) error {
		if number != 1 || wire != protowire.BytesType {
			return errNotSteps
		}
		step, err := decodeStep(message)
		if err == nil {
			steps = append(steps, step)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("step %d: %w", len(steps)+1, err)
	}
	return steps, nil
}

func decodeStep(message []byte) (step transform.Step, err error) {
	err = eachField(message, func(tag protowire.Number, wire protowire.Type, contents []byte) error {
		kind, known := find(func(k Kind) bool { return k.Tag == int(tag) })
		if !known {
			return fmt.Errorf("kind %d is unknown; a newer Refract may have written it", tag)
		}
		v := reflect.New(reflect.TypeOf(kind.Zero)).Elem()
		err := decodeField(v, wire, contents)
		step = v.Interface().(transform.Step)
		return err
	})
	if err == nil && step == nil {
		err = errNotSteps
	}
	return step, err
}

// eachField gives visit the fields of a message: the bytes of a number, or the contents of a nested field.
func eachField(data []byte, visit func(protowire.Number, protowire.Type, []byte) error) error {
	for len(data) > 0 {
		number, wire, length := protowire.ConsumeField(data)
		if length < 0 {
			return errNotSteps
		}
		_, _, tagLength := protowire.ConsumeTag(data)
		value := data[tagLength:length]
		if wire == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if err := visit(number, wire, value); err != nil {
			return err
		}
		data = data[length:]
	}
	return nil
}

func decodeField(v reflect.Value, wire protowire.Type, data []byte) error {
	repeated := v.Kind() == reflect.Slice
	if repeated && v.Type().Elem().Kind() == reflect.Struct {
		v, repeated = appendZero(v), false
	}
	switch message := v.Kind() == reflect.Struct; {
	case message && wire == protowire.BytesType:
		fields := fieldsOf(v.Type())
		return eachField(data, func(number protowire.Number, wire protowire.Type, data []byte) error {
			if i := slices.IndexFunc(fields, func(f field) bool { return f.number == number }); i >= 0 {
				return decodeField(v.Field(fields[i].index), wire, data)
			}
			return nil
		})
	case message, wire != protowire.VarintType && (!repeated || wire != protowire.BytesType):
		return errNotSteps
	}
	for len(data) > 0 { // one number, or a packed run of them
		n, length := protowire.ConsumeVarint(data)
		if length < 0 {
			return errNotSteps
		}
		if data = data[length:]; repeated {
			setNumber(appendZero(v), n)
		} else {
			setNumber(v, n)
		}
	}
	return nil
}
