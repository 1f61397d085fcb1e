package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/refract/refract/internal/transform"
)

// An enum is a number that JSON spells by name.
type enum interface{ Names() []string }

// appendKey appends a field's name as protobuf's JSON spells it: add_type_int is "addTypeInt".
func appendKey(text []byte, name string) []byte {
	for i := range len(name) {
		if c := name[i]; i > 0 && name[i-1] == '_' {
			text = append(text, byte(unicode.ToUpper(rune(c))))
		} else if c != '_' {
			text = append(text, c)
		}
	}
	return text
}

func keyFor(name, key string) bool { return key == name || key == string(appendKey(nil, name)) }

// EncodeJSON returns steps in the JSON form of a TransformationSequence.
func EncodeJSON(steps []transform.Step) []byte {
	text := []byte(`{"transformation": [`)
	for i, step := range steps {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(appendKey(append(text, "\n {\""...), KindOf(step).Name), `": `...)
		text = append(appendJSON(text, reflect.ValueOf(step)), '}')
	}
	return append(text, "\n]}\n"...)
}

// Describe returns a step on one line, for people.
func Describe(step transform.Step) string {
	const most = 240
	fields := string(appendJSON(nil, reflect.ValueOf(step)))
	if len(fields) > most {
		fields = fields[:most] + "…"
	}
	return KindOf(step).Name + " " + strings.ReplaceAll(fields, `"`, "")
}

func appendJSON(text []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return strconv.AppendBool(text, v.Bool())
	case reflect.Slice:
		text = append(text, '[')
		for i := range v.Len() {
			text = append(appendJSON(text, v.Index(i)), ", "...)
		}
		return append(bytes.TrimSuffix(text, []byte(", ")), ']')
	case reflect.Struct:
		text = append(text, '{')
		for _, f := range fieldsOf(v.Type()) {
			if value := v.Field(f.index); !value.IsZero() {
				text = append(appendKey(append(text, '"'), f.name), `": `...)
				text = append(appendJSON(text, value), ", "...)
			}
		}
		return append(bytes.TrimSuffix(text, []byte(", ")), '}')
	}
	if e, ok := reflect.TypeAssert[enum](v); ok && v.Uint() < uint64(len(e.Names())) {
		return strconv.AppendQuote(text, e.Names()[v.Uint()])
	}
	if v.Kind() == reflect.Uint64 { // as JSON's numbers are not that exact
		return strconv.AppendQuote(text, strconv.FormatUint(v.Uint(), 10))
	}
	return strconv.AppendUint(text, v.Uint(), 10)
}

// parseList reads a message that has one repeated field, of objects.
func parseList(text []byte, name string) ([]map[string]any, error) {
	var message map[string][]map[string]any
	err := json.Unmarshal(text, &message)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if list, ok := message[name]; err == nil && (ok && len(message) == 1 || len(message) == 0) {
		return list, nil
	}
	return nil, fmt.Errorf("it is not an object with just a list called %q", name)
}

func decodeJSON(text []byte) (steps []transform.Step, err error) {
	list, err := parseList(text, "transformation")
	for i, message := range list {
		if len(message) != 1 {
			return nil, fmt.Errorf("step %d: it does not name one kind", i+1)
		}
		for key, fields := range message {
			kind, known := find(func(k Kind) bool { return keyFor(k.Name, key) })
			if !known {
				return nil, fmt.Errorf("step %d: %q is not a kind", i+1, key)
			}
			v := reflect.New(reflect.TypeOf(kind.Zero)).Elem()
			if err := fill(v, fields); err != nil {
				return nil, fmt.Errorf("step %d: %w", i+1, err)
			}
			steps = append(steps, v.Interface().(transform.Step))
		}
	}
	return steps, err
}

// fill sets v from parsed JSON.
func fill(v reflect.Value, parsed any) error {
	object, isObject := parsed.(map[string]any)
	list, isList := parsed.([]any)
	switch kind := v.Kind(); {
	case parsed == nil:
	case kind == reflect.Struct && isObject:
		fields := fieldsOf(v.Type())
		for _, key := range slices.Sorted(maps.Keys(object)) {
			i := slices.IndexFunc(fields, func(f field) bool { return keyFor(f.name, key) })
			if i < 0 {
				return fmt.Errorf("%q is not a known field", key)
			}
			if err := fill(v.Field(fields[i].index), object[key]); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	case kind == reflect.Slice && isList:
		return transform.All(list, func(item any) error { return fill(appendZero(v), item) })
	default:
		n, ok := numberIn(parsed, v)
		if !ok || kind == reflect.Struct || kind == reflect.Slice {
			return fmt.Errorf("%.40s does not belong there", fmt.Sprint(parsed))
		}
		setNumber(v, n)
	}
	return nil
}

func numberIn(parsed any, v reflect.Value) (n uint64, ok bool) {
	switch value := parsed.(type) {
	case bool:
		if value {
			n = 1
		}
		return n, v.Kind() == reflect.Bool
	case float64:
		return uint64(value), value == math.Trunc(value) && 0 <= value && value <= math.MaxUint32
	case string:
		if e, isEnum := reflect.TypeAssert[enum](v); isEnum && slices.Contains(e.Names(), value) {
			return uint64(slices.Index(e.Names(), value)), true
		}
		n, err := strconv.ParseUint(value, 10, 64)
		return n, err == nil
	}
	return 0, false
}
