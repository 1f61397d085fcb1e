package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/triage"
)

// The queue is a folder with one file for each symptom that waits for triage: its [Files] as compressed JSON.
const queueDir = "queue"

// A Ticket stands for a symptom in the queue.
type Ticket struct {
	Name string
	// Target and Group are the symptom's.
	Target, Group string
	// Hang says that its job was cut short, and Doubtful that it resembles a finding.
	Hang, Doubtful bool
	// Known says that it is no sign of a new bug.
	Known bool
}

func ticketOf(name string, f *triage.Finding) Ticket {
	return Ticket{name, f.Target, f.Group(), f.Symptom.Kind == oracle.Hang, f.Resembles != "", f.Known != ""}
}

// Pack returns a symptom as one small file.
func Pack(f *triage.Finding) ([]byte, error) {
	example, err := FilesOf(f)
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // that is a level
	err = errors.Join(err, json.NewEncoder(w).Encode(example), w.Close())
	return packed.Bytes(), err
}

// Unpack is the inverse of [Pack].
func Unpack(packed []byte) (*triage.Finding, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	var example Files
	if err := json.NewDecoder(io.LimitReader(r, 4*files.MaxSize)).Decode(&example); err != nil {
		return nil, err
	}
	return example.Finding()
}

func queueFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(filepath.Join(dir, queueDir)), "[0-9]*.json.gz") // the pattern is well formed
	return names
}

// knownMark is in the name of a symptom that is no sign of a new bug, so that those can be counted unread.
const knownMark = ".known"

func queueName(number int, known bool) string {
	if known {
		return fmt.Sprintf("%09d%s.json.gz", number, knownMark)
	}
	return fmt.Sprintf("%09d.json.gz", number)
}

// A backlog counts the files of a queue.
type backlog struct{ all, known atomic.Int64 }

func (b *backlog) add(name string, count int64) {
	if b.all.Add(count); strings.Contains(name, knownMark) {
		b.known.Add(count)
	}
}

func (b *backlog) fill(s *report.Summary) {
	s.Waiting, s.WaitingKnown = int(b.all.Load()), int(b.known.Load())
}

func writeQueued(dir, name string, packed []byte) error {
	dir = filepath.Join(dir, queueDir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return files.Named(dir, err)
	}
	return files.Write(filepath.Join(dir, name), packed)
}

// Load returns the symptom that a ticket stands for.
func (s *Folder) Load(t Ticket) (*triage.Finding, error) {
	path := filepath.Join(s.dir, queueDir, t.Name)
	packed, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	f, err := Unpack(packed)
	return f, files.Named(path, err)
}

// Tickets returns those of the symptoms that earlier hunts left, oldest first. It warns of any that is damaged.
func (s *Folder) Tickets(warn func(string)) (tickets []Ticket) {
	for _, name := range queueFiles(s.dir) {
		f, err := s.Load(Ticket{Name: name})
		if err != nil {
			warn(fmt.Sprintf("skipping %v", err))
			continue
		}
		tickets = append(tickets, ticketOf(name, f))
	}
	return tickets
}

func (s *Folder) enqueue(f *triage.Finding) (Ticket, error) {
	packed, err := Pack(f)
	if err != nil {
		return Ticket{}, err
	}
	t := ticketOf(queueName(int(s.lastQueued.Add(1)), f.Known != ""), f)
	if err = writeQueued(s.dir, t.Name, packed); err == nil {
		s.waiting.add(t.Name, 1)
	}
	return t, err
}

// Resolve takes a symptom out of the queue, once what came of it has been committed.
func (s *Folder) Resolve(t Ticket) error {
	s.waiting.add(t.Name, -1)
	path := filepath.Join(s.dir, queueDir, t.Name)
	return files.Named(path, os.Remove(path))
}
