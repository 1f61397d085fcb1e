// Package foztest writes Fossilize archives for tests.
package foztest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
)

// Header starts an archive.
const Header = "\x81FOSSILIZEDB\x00\x00\x00\x06"

// Archive returns one with the modules under the hashes 1, 2 and so on.
func Archive(modules ...[]byte) []byte {
	archive := []byte(Header)
	for i, module := range modules {
		archive = append(archive, Entry(4, i+1, Record(i+1, module), true)...)
	}
	return archive
}

// Record returns the payload of a shader's entry.
func Record(hash int, module []byte) []byte {
	var packed []byte
	for word := range slices.Chunk(module, 4) {
		packed = binary.AppendUvarint(packed, uint64(binary.LittleEndian.Uint32(word)))
	}
	const record = `{"version":6,"shaderModules":{"%016x":{"varintOffset":0,"varintSize":%d,"codeSize":%d,"flags":0}}}`
	return fmt.Appendf(nil, record+"\x00%s", hash, len(packed), len(module), packed)
}

// Entry returns an entry with a checksum.
func Entry(tag, hash int, payload []byte, compress bool) []byte {
	stored, format := payload, uint32(1)
	if compress {
		var buffer bytes.Buffer
		w := zlib.NewWriter(&buffer)
		_, _ = w.Write(payload) // a buffer takes anything
		_ = w.Close()
		stored, format = buffer.Bytes(), 2
	}
	entry := fmt.Appendf(nil, "%024x%016x", tag, hash)
	for _, word := range []uint32{uint32(len(stored)), format, crc32.ChecksumIEEE(stored), uint32(len(payload))} {
		entry = binary.LittleEndian.AppendUint32(entry, word)
	}
	return append(entry, stored...)
}
