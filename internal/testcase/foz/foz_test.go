package foz_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/testcase/foz"
	"github.com/refract/refract/internal/testcase/foz/foztest"
)

var module = shaders.Read("gcd_helpers.spv")

func readAll(archive []byte) (modules [][]byte, damage string, err error) {
	r := bytes.NewReader(archive)
	index, err := foz.List(r, r.Size())
	for _, s := range index.Shaders {
		code, err := s.Read(r)
		if err != nil {
			return nil, "", err
		}
		modules = append(modules, code)
	}
	return modules, index.Damage, err
}

func archiveOf(entries ...[]byte) []byte {
	return append([]byte(foztest.Header), slices.Concat(entries...)...)
}

func TestEachShaderIsReadOnce(t *testing.T) {
	early := fmt.Appendf(nil, `{"shaderModules":{"%016x":{"codeSize":%d,"code":%q}}}`,
		3, len(module), base64.StdEncoding.EncodeToString(module))
	modules, damage, err := readAll(archiveOf(
		foztest.Entry(7, 1, []byte(`{"computePipelines":{}}`), true),
		foztest.Entry(4, 1, foztest.Record(1, module), true),
		foztest.Entry(4, 0xab, foztest.Record(0xab, module), false),
		foztest.Entry(4, 1, foztest.Record(1, module), true),
		foztest.Entry(4, 3, early, false)))
	if err != nil || damage != "" || !slices.EqualFunc(modules, [][]byte{module, module, module}, bytes.Equal) {
		t.Errorf("got %d modules, %q, %v", len(modules), damage, err)
	}
}

func TestDamageAtTheEndKeepsWhatCameBefore(t *testing.T) {
	first, both := foztest.Archive(module), foztest.Archive(module, module)
	archives := [][]byte{slices.Concat(first, make([]byte, 4096))}
	for end := len(first) + 1; end < len(both); end += 37 {
		archives = append(archives, both[:end])
	}
	for _, archive := range archives {
		if modules, damage, err := readAll(archive); err != nil || damage == "" || len(modules) != 1 {
			t.Fatalf("%d bytes give %d modules, %q, %v", len(archive), len(modules), damage, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	const version, format, checksum, length = 15, 60, 64, 68 // offsets in an archive of one entry
	with := func(offset int, word uint32) []byte {
		archive := foztest.Archive(module)
		binary.LittleEndian.PutUint32(archive[offset:], word)
		return archive
	}
	record := foztest.Record(1, module)
	for want, archive := range map[string][]byte{
		"not a Fossilize archive": module,
		"does not start with":     nil,
		"version 7":               with(version, 7),
		"holds no SPIR-V":         archiveOf(foztest.Entry(1, 1, nil, false)),
		"cut short, and no":       foztest.Archive(module)[:100],
		"unknown way (9)":         with(format, 9),
		"checksum is wrong":       with(checksum, 1),
		"limit is 32 MiB":         with(length, 1<<31),
		"not have the 10 bytes":   with(length, 10),
		"record is damaged":       archiveOf(foztest.Entry(4, 1, []byte("{"), true)),
		"no module with its hash": archiveOf(foztest.Entry(4, 2, record, true)),
		"and holds 0":             archiveOf(foztest.Entry(4, 1, record[:len(record)-1], true)),
	} {
		if _, _, err := readAll(archive); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	unchecked := archiveOf(foztest.Entry(4, 1, foztest.Record(1, module[:40]), false))
	clear(unchecked[64:68]) // without a checksum, changes reach the record
	f.Add(unchecked)
	f.Add(foztest.Archive(module[:40], module[:20]))
	f.Fuzz(func(t *testing.T, archive []byte) {
		if modules, _, err := readAll(archive); err == nil && len(modules) == 0 {
			t.Error("it has neither a shader nor an error")
		}
	})
}
