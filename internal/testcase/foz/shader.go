package foz

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// The formats of a payload.
const (
	plain    = 1
	deflated = 2
)

// Read returns the SPIR-V binary of s, from the archive that lists it.
//
// Its payload is JSON, then a zero byte, and then the module's words as variable-length integers.
// Early recordings have the module within the JSON.
func (s Shader) Read(r io.ReaderAt) ([]byte, error) {
	payload, err := s.payload(r)
	if err != nil {
		return nil, err
	}
	var record struct {
		ShaderModules map[string]struct {
			CodeSize, VarintOffset, VarintSize uint32
			Code                               []byte
		}
	}
	text, packed, _ := bytes.Cut(payload, []byte{0})
	if err := json.Unmarshal(text, &record); err != nil {
		return nil, fmt.Errorf("its record is damaged: %w", err)
	}
	m, found := record.ShaderModules[fmt.Sprintf("%016x", s.Hash)]
	if !found {
		return nil, errors.New("its record has no module with its hash")
	}
	if m.Code == nil && uint64(m.VarintOffset)+uint64(m.VarintSize) <= uint64(len(packed)) {
		m.Code = unpackWords(packed[m.VarintOffset:][:m.VarintSize])
	}
	if len(m.Code) != int(m.CodeSize) {
		return nil, fmt.Errorf("its record promises %d bytes of SPIR-V, and holds %d", m.CodeSize, len(m.Code))
	}
	return m.Code, nil
}

func (s Shader) payload(r io.ReaderAt) ([]byte, error) {
	if size := max(s.stored, s.length); size > MaxEntryBytes {
		return nil, fmt.Errorf("it takes %d bytes, and the limit is %d MiB", size, MaxEntryBytes>>20)
	}
	stored := make([]byte, s.stored)
	if _, err := io.ReadFull(io.NewSectionReader(r, s.offset, int64(s.stored)), stored); err != nil {
		return nil, err
	}
	switch {
	case s.checksum != 0 && s.checksum != crc32.ChecksumIEEE(stored):
		return nil, errors.New("it is damaged, as its checksum is wrong")
	case s.format == plain:
		return stored, nil
	case s.format != deflated:
		return nil, fmt.Errorf("it is compressed in an unknown way (%d)", s.format)
	}
	payload, err := inflate(stored, int64(s.length))
	if err != nil {
		return nil, fmt.Errorf("it cannot be decompressed: %w", err)
	}
	return payload, nil
}

func inflate(stored []byte, length int64) ([]byte, error) {
	stream, err := zlib.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(stream, length+1))
	if err == nil && int64(len(data)) != length {
		err = fmt.Errorf("it does not have the %d bytes that it says", length)
	}
	return data, err
}

// unpackWords returns the words up to the first that is malformed.
func unpackWords(packed []byte) (code []byte) {
	for {
		word, n := binary.Uvarint(packed)
		if n <= 0 || word > math.MaxUint32 {
			return code
		}
		code, packed = binary.LittleEndian.AppendUint32(code, uint32(word)), packed[n:]
	}
}
