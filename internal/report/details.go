package report

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// details is what page.js shows of a finding once it is opened.
type details struct {
	// Markdown is the report for a tracker, and History is more of the same on how it was found.
	Markdown string `json:"markdown"`
	History  string `json:"history"`
	// Pictures are PNG files, in the order in which to show them.
	Pictures []picture `json:"pictures"`
	// Zip holds the files of its folder, but for those that are LeftOut.
	Zip     []byte   `json:"zip"`
	LeftOut []string `json:"leftOut"`
}

type picture struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// detailsOf reads a finding's folder, and takes up to so many bytes of its files.
func detailsOf(f *triage.Finding, dir string, room int64) (d details, err error) {
	var archive bytes.Buffer
	w, taken := zip.NewWriter(&archive), map[string][]byte{}
	for _, info := range smallestFirst(dir) {
		var data []byte
		if info.Size() <= room || info.Name() == MarkdownFile {
			data, err = files.Read(filepath.Join(dir, info.Name()))
		}
		if data == nil || err != nil {
			d.LeftOut, err = append(d.LeftOut, oneLine(info.Name())), nil
			continue
		}
		room, taken[info.Name()] = room-info.Size(), data
		if err := addFile(w, filepath.Base(dir), info, data); err != nil {
			return d, err
		}
	}
	err = w.Close()
	for _, name := range []string{ExpectedFile, ActualFile, DifferenceFile} {
		if taken[name] != nil {
			d.Pictures = append(d.Pictures, picture{name, taken[name]})
		}
	}
	if d.Markdown = files.Printable(string(taken[MarkdownFile])); d.Markdown == "" {
		d.Markdown = string(Markdown(f, Evidence{}))
	}
	d.Zip, d.History = archive.Bytes(), history(f)
	return d, err
}

// smallestFirst lists the files of a finding. It leaves out links, which could put any file of the user's in the page.
func smallestFirst(dir string) (list []fs.FileInfo) {
	entries, _ := os.ReadDir(dir) // a finding is shown even if its folder has gone
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Name() != PageFile {
			list = append(list, info)
		}
	}
	slices.SortStableFunc(list, func(a, b fs.FileInfo) int { return cmp.Compare(a.Size(), b.Size()) })
	return list
}

func addFile(w *zip.Writer, folder string, info fs.FileInfo, data []byte) error {
	header := &zip.FileHeader{Name: folder + "/" + info.Name(), Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	file, err := w.CreateHeader(header)
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

// history tells, in Markdown, where a finding came from.
func history(f *triage.Finding) string {
	var d document
	d.heading("How it was found")
	d.paragraph(escape("It came from " + f.Origin + ", with this target:"))
	d.verbatim("sh", f.Target)
	if len(f.Steps) == 0 {
		return d.String()
	}
	var steps []string
	for _, step := range f.Steps {
		steps = append(steps, record.Describe(step))
	}
	d.heading("Steps")
	d.code("", strings.Join(steps, "\n"), 50)
	d.heading("What the steps change")
	d.code("diff", variantDiff(f), 200)
	return d.String()
}

// variantDiff shows what a finding's steps do to its reference.
func variantDiff(f *triage.Finding) string {
	m, err := ir.Decode(f.Reference)
	if err != nil {
		return err.Error()
	}
	text := func() string {
		listing, _ := spv.Disassemble(m.Flat(), spv.Style{NoHeader: true}) // it has been loaded, so it is well formed
		return string(listing)
	}
	before := text()
	transform.NewState(m).Replay(f.Steps)
	return udiff.Unified("reference", "variant", before, text())
}
