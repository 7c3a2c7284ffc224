package sandbox

import (
	"encoding/json"
	"io"
	"sync"
	"time"
)

// journalLength is how many of the latest calls are remembered.
const journalLength = 10_000

// Entry is one ARM call in the journal. Bodies are left out, since they may hold secrets.
type Entry struct {
	Time       time.Time `json:"time"`
	Method     string    `json:"method"`
	Path       string    `json:"path"`
	APIVersion string    `json:"api_version"`
	Status     int       `json:"status"`          // 0 if no answer was sent
	Fault      string    `json:"fault,omitempty"` // the kind of fault that it met
}

// Journal returns the latest ARM calls, in order of arrival.
func (s *Server) Journal() []Entry {
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	entries := make([]Entry, len(s.journal.entries))
	for i, entry := range s.journal.entries {
		entries[i] = *entry
	}
	return entries
}

type journal struct {
	mu      sync.Mutex
	entries []*Entry
	copyTo  io.Writer
}

func (j *journal) open(r *request) *Entry {
	entry := &Entry{Time: time.Now().UTC(), Method: r.method, Path: r.path, APIVersion: r.apiVersion}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries[max(0, len(j.entries)+1-journalLength):], entry)
	return entry
}

func (j *journal) close(entry *Entry, r *request, status int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	entry.Status, entry.Fault = status, string(r.fault)
	if j.copyTo != nil {
		_ = json.NewEncoder(j.copyTo).Encode(entry) // a full disk must not fail the call
	}
}

func (j *journal) clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = nil
}
